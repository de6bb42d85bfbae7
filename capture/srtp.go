package capture

import (
	"encoding/base64"
	"errors"
	"regexp"

	"github.com/pion/rtp"
	"github.com/pion/srtp/v3"
)

var errEncrypted = errors.New("encrypts its video by SRTP in a way that watchd cannot decrypt; " +
	"take ?enableSrtp off the address, or turn SRTP off in the camera")

// cryptoPattern finds the suite and the key in an a=crypto attribute of RFC 4568.
var cryptoPattern = regexp.MustCompile(`(\w+)\s+inline:([A-Za-z0-9+/]+)`)

// srtpSuites also holds the names that FFmpeg's servers write.
var srtpSuites = map[string]srtp.ProtectionProfile{
	"AES_CM_128_HMAC_SHA1_80": srtp.ProtectionProfileAes128CmHmacSha1_80, "SRTP_AES128_CM_HMAC_SHA1_80": srtp.ProtectionProfileAes128CmHmacSha1_80,
	"AES_CM_128_HMAC_SHA1_32": srtp.ProtectionProfileAes128CmHmacSha1_32, "SRTP_AES128_CM_HMAC_SHA1_32": srtp.ProtectionProfileAes128CmHmacSha1_32,
	"AES_256_CM_HMAC_SHA1_80": srtp.ProtectionProfileAes256CmHmacSha1_80, "AES_256_CM_HMAC_SHA1_32": srtp.ProtectionProfileAes256CmHmacSha1_32,
	"AEAD_AES_128_GCM": srtp.ProtectionProfileAeadAes128Gcm, "AEAD_AES_256_GCM": srtp.ProtectionProfileAeadAes256Gcm,
}

// decrypter opens SRTP whose key is in the description, as UniFi sends it. gortsplib knows only keys sent by MIKEY.
type decrypter struct {
	context *srtp.Context
}

func newDecrypter(crypto string) (*decrypter, error) {
	match := cryptoPattern.FindStringSubmatch(crypto)
	if match == nil {
		return nil, errEncrypted
	}
	suite := srtpSuites[match[1]]
	secret, _ := base64.RawStdEncoding.DecodeString(match[2]) // a bad one has the wrong length
	keyLength, err := suite.KeyLen()
	if err != nil || len(secret) < keyLength {
		return nil, errEncrypted
	}
	context, err := srtp.CreateContext(secret[:keyLength], secret[keyLength:], suite)
	if err != nil {
		return nil, errEncrypted
	}
	return &decrypter{context}, nil
}

// decrypt returns a packet in the clear, or nil if the key does not fit it.
func (d *decrypter) decrypt(sealed *rtp.Packet) *rtp.Packet {
	data, err := sealed.Marshal()
	if err == nil {
		data, err = d.context.DecryptRTP(data[:0], data, nil)
	}
	if plain := new(rtp.Packet); err == nil && plain.Unmarshal(data) == nil {
		return plain
	}
	return nil
}
