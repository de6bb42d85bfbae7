# The demo that `make run` starts, which puts the videos beside a copy of this file.
listen: 127.0.0.1:8471 # leaves the usual port to a real camera
cameras:
  street:
    source: street.mp4
  generated-front:
    source: front.mp4
  generated-side:
    source: side.mp4
    learn_from: generated-front
