package av

// PretendHardware makes an open Decoder believe that its Hardware is at work.
func (d *Decoder) PretendHardware(h Hardware) { d.Hardware, d.using = h, h }
