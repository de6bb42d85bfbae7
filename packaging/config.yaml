# yaml-language-server: $schema=/usr/share/watchd/config.schema.json
#
# watchd applies this file whenever you save it.
# Every key: /usr/share/doc/watchd/docs/configuration.md
# To sign in: sudo watchd token link

# 127.0.0.1 serves this machine only; 0.0.0.0 serves the whole network.
listen: 127.0.0.1:8470
state_dir: /var/lib/watchd

# Add cameras on the page, or list them below in place of {}. `sudo watchd discover` finds them.
cameras: {}
#  hall:
#    source: rtsp://192.0.2.10/stream
#    username: admin
#    password: 'p@ss #1'

# Alerts reach nobody until there is a receiver.
#receivers:
#  phone:
#    ntfy: https://ntfy.sh/choose-a-long-secret-name
