# watchd's configuration. docs/configuration.md describes every key.
# Saving this file applies it. To try it first: watchd check --config config.yaml --connect

# The page and the API (TCP), and WebRTC video (UDP, the same number).
# 127.0.0.1 serves this machine only; 0.0.0.0 serves the whole network, with TLS.
# docs/access.md covers certificates, tokens and reverse proxies.
listen: 127.0.0.1:8470

# Where watchd keeps its own data. The default is /var/lib/watchd for the
# service, and ~/.local/state/watchd otherwise.
# state_dir: /var/lib/watchd

# A model from `watchd train`, in place of the one built in.
# model: ward.model

# debug, info, warn or error.
log_level: info

cameras:
  webcam:
    source: /dev/video0

  # A network camera, as `watchd discover` finds and `watchd probe` tries.
  # In single quotes, a password can hold any symbol.
  # hall:
  #   source: rtsp://192.0.2.10/stream
  #   substream: rtsp://192.0.2.10/small  # analyse this one, and save CPU
  #   username: admin
  #   password: 'p@ss #1'  # or {file: PATH}, {env: NAME} or {credential: NAME}
  #   rotate: 180  # clockwise, for a camera that hangs upside down
  #   aspect: 16:9  # for a recorder that squeezes its picture
  #   privacy: true  # show and store only outlines of people
  #   record: people  # or always; the default, events, keeps only clips
  #   audio: true  # listen, record the sound, and talk

  # A second view of a room learns from the first, and gets what it is taught.
  # landing:
  #   source: rtsp://192.0.2.11/stream
  #   learn_from: hall

  # A file plays in real time, again and again.
  # recording:
  #   source: recording.mp4

# Falls and camera faults raise events without any rule, but alerts reach
# nobody until there is a receiver. docs/alerts.md has webhooks and MQTT too.
# receivers:
#   phone:
#     ntfy: https://ntfy.sh/choose-a-long-secret-name

# More rules, from docs/rules.md.
# time_zone: Europe/London
# rules:
#   no_sign_of_life:
#     when: nobody
#     for: 3h
#     hours: 07:00-12:00
