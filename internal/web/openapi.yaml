openapi: 3.0.3
info:
  title: watchd
  version: "1"
  description: >-
    Cameras, events and alerts. Times are RFC 3339, in the box's time zone.
    Every failure under /api is a JSON object with one sentence in "error".
    A view-only token may watch cameras and read events and metrics; elsewhere it gets 403.
    A carer's may also acknowledge, hand back, note, close and pause.
servers:
  - url: /
security:
  - token: []
paths:
  /healthz:
    get:
      summary: Whether the daemon works
      security: []
      responses:
        "200": {description: It does}
        default: {$ref: "#/components/responses/Error"}
  /signin:
    get:
      summary: Show the sign-in page, or sign in with the code from the printed link
      security: []
      parameters:
        - {name: code, in: query, schema: {type: string}}
      responses:
        "200": {description: The page}
        "303": {description: Signed in}
        "401": {description: The link has expired}
        "429": {description: Too many wrong tries have come from this address}
    post:
      summary: Sign a browser in
      security: []
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, required: [token], properties: {token: {type: string}}}
      responses:
        "303": {description: Signed in}
        "401": {description: The token is wrong}
        "429": {description: Too many wrong tries have come from this address}
  /signout:
    post:
      summary: Sign a browser out
      security: []
      responses:
        "303": {description: Signed out}
  /acknowledge/{code}:
    parameters:
      - {name: code, in: path, required: true, schema: {type: string}}
    get:
      summary: Show a button that posts here
      security: []
      responses:
        "200": {description: HTML}
    post:
      summary: Acknowledge an incident or a test with the code from its alert
      security: []
      responses:
        "200": {description: Acknowledged}
        default: {$ref: "#/components/responses/Error"}
  /:
    get:
      summary: The page
      responses:
        "200": {description: HTML}
  /page/{file}:
    get:
      summary: One of the page's files. Those of the sign-in page need no token
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The file}
  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": {description: Prometheus's text format}
  /api/openapi.yaml:
    get:
      summary: This description
      responses:
        "200": {description: YAML}

  /api/tokens:
    get:
      summary: List the tokens, without their secrets
      responses:
        "200":
          description: The admin token, and then the others from the oldest on
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Make a token
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string}, role: {type: string, enum: [view, carer, admin], default: view}}}
      responses:
        "201":
          description: The token, with the secret that is shown only this once
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/tokens/{token}:
    delete:
      summary: Revoke a token, with its sessions and viewers. The one named admin is replaced in admin.token
      parameters:
        - {name: token, in: path, required: true, description: Its name, schema: {type: string}}
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Error"}
  /api/tokens/{token}/link:
    post:
      summary: Make a link that signs a browser in with the token during the next hour
      parameters:
        - {name: token, in: path, required: true, description: Its name, schema: {type: string}}
      responses:
        "200":
          description: The link from the page's own address, and as url from public_url if that is set. A new token comes with both too
          content: {application/json: {schema: {type: object, properties: {name: {type: string}, link: {type: string}, url: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/ice:
    get:
      summary: The ICE servers that a WebRTC player should use
      responses:
        "200":
          description: As RTCPeerConnection takes them. Empty without TURN
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [urls]
                  properties: {urls: {type: array, items: {type: string}}, username: {type: string}, credential: {type: string}}

  /api/cameras:
    get:
      summary: List the cameras
      responses:
        "200":
          description: In the configuration's order
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Camera"}}}}
  /api/cameras/{camera}:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Get one camera
      responses:
        "200":
          description: The camera
          content: {application/json: {schema: {$ref: "#/components/schemas/Camera"}}}
        default: {$ref: "#/components/responses/Error"}
    put: &putEntry
      summary: Add or change it in the configuration file, and apply that at once
      description: >-
        The body has its keys, as in the file. A key that is left out stays, except that a receiver is replaced whole,
        and null removes a key. Secrets are saved in files of their own. 400 refuses the keys, 409 says that the file
        cannot be changed, and 412 that a condition does not hold.
      parameters:
        - &ifMatch {name: If-Match, in: header, description: The version that the change is based on, schema: {type: string}}
        - {name: If-None-Match, in: header, description: "With *, it is only added, and never changed", schema: {type: string}}
      requestBody: &keys {required: true, content: {application/json: {schema: {type: object}}}}
      responses: &settings
        "200":
          description: The settings as the file now has them
          content:
            application/json:
              schema:
                type: object
                required: [version, cameras, rooms, rules]
                properties:
                  version: {type: string, description: It changes with the file and at each start}
                  time_zone: {type: string}
                  public_url: {type: string}
                  cameras: &entries
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        keys: {type: object, description: A key that can hold a secret is given as true. Shapes are left out}
                  rooms: *entries
                  rules: *entries
        default: {$ref: "#/components/responses/Error"}
    delete: &deleteEntry
      summary: Remove it from the configuration file, and apply that at once
      parameters: [*ifMatch]
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}
  /api/receivers/{name}: &entry
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    put: *putEntry
    delete: *deleteEntry
  /api/rooms/{name}: *entry
  /api/rules/{name}: *entry
  /api/cameras/{camera}/drill:
    parameters: [$ref: "#/components/parameters/Camera"]
    put:
      summary: Take the next alarm about someone on the floor of its room, within five minutes, for a rehearsal
      responses:
        "200":
          description: When that time began, and its length
          content: {application/json: {schema: {type: object, properties: {started: {type: string, format: date-time}, seconds: {type: number}}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Stop expecting a rehearsal
      responses:
        "204": {description: Stopped}
        default: {$ref: "#/components/responses/Error"}
  /api/setup/discover:
    post:
      summary: Search for ONVIF cameras and webcams, or with an address sign in to one and list its streams
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {address: {type: string}, username: {type: string}, password: {type: string}}}}}
      responses:
        "200":
          description: Each has a name, and either a source or an address to sign in to
          content:
            application/json:
              schema:
                type: array
                items: {type: object, properties: {name: {type: string}, address: {type: string}, source: {type: string}, substream: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/setup/check:
    post:
      summary: Connect to a camera that is not yet saved. 400 gives the cause of a failure
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {source: {type: string}, substream: {type: string}, username: {type: string}, password: {type: string}, fingerprint: {type: string}}
      responses:
        "204": {description: Each stream gave a picture}
        default: {$ref: "#/components/responses/Error"}
  /api/setup/import:
    post:
      summary: Add the cameras of a Frigate or go2rtc file
      requestBody: &text {required: true, content: {application/json: {schema: {type: object, required: [text], properties: {text: {type: string}}}}}}
      responses:
        "200":
          description: Each camera, with the reason if it was left out
          content: {application/json: {schema: {type: array, items: {type: object, properties: {name: {type: string}, error: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/setup/qr:
    post:
      summary: Make a QR code
      requestBody: *text
      responses:
        "200":
          description: Its rows, with true for each dark square
          content: {application/json: {schema: {type: array, items: {type: array, items: {type: boolean}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/settings:
    get:
      summary: Get the settings that the page can change, without any secret
      responses: *settings
    patch:
      summary: Change name, time_zone or public_url
      parameters: [*ifMatch]
      requestBody: *keys
      responses: *settings
  /api/cameras/{camera}/webrtc:
    parameters: [$ref: "#/components/parameters/Camera"]
    post:
      summary: Watch over WebRTC, with the boxes on a data channel
      requestBody: {$ref: "#/components/requestBodies/Offer"}
      responses:
        "201": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
    options: &options
      summary: Learn the type of an offer
      responses:
        "204": {description: It is in Accept-Post}
  /api/cameras/{camera}/whep:
    parameters: [$ref: "#/components/parameters/Camera"]
    post:
      summary: Watch in any WHEP player, with the boxes burned in
      requestBody: {$ref: "#/components/requestBodies/Offer"}
      responses:
        "201": {$ref: "#/components/responses/Answer"}
        default: {$ref: "#/components/responses/Error"}
    options: *options
  /api/cameras/{camera}/webrtc/{session}: &session
    parameters:
      - $ref: "#/components/parameters/Camera"
      - {name: session, in: path, required: true, schema: {type: string}}
    patch:
      summary: Send ICE candidates, which are not needed
      responses:
        "204": {description: Ignored}
    delete:
      summary: Stop watching
      responses:
        "200": {description: Ended}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/whep/{session}: *session
  /api/cameras/{camera}/mp4:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Watch over a WebSocket, as fragmented MP4 with the boxes in text messages
      parameters:
        - {name: sound, in: query, description: Also send any sound in text messages, schema: {type: boolean}}
        - {name: plain, in: query, description: Send the messages in a plain reply instead, schema: {type: boolean}}
      responses:
        "101": {description: The socket is open}
        "200": {description: "Each message follows a byte, 1 for text or 2 for binary, and its length in four bytes, big-endian", content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/snapshot:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Get the camera's last key frame. A paused camera has none
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/talk:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Talk through the camera's speaker, over a WebSocket
      description: >-
        Wait for the text message {"type":"ready"}. Then send binary messages of 16-bit little-endian samples at 8000 Hz,
        at the pace of speech. The reason of the closing message says why talking failed. 409 says that the camera's audio is off.
      responses:
        "101": {description: The socket is open}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/recording:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Export a range of time as one fragmented MP4
      description: >-
        It starts at the key frame before the range, and gaps are closed up. Where nothing was recorded,
        it is the clips of the events that overlap the range, joined, and without any the status is 404.
      parameters:
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - {name: play, in: query, description: Log it as one viewing of its day and not as its own range, schema: {type: boolean}}
        - {name: original, in: query, description: Copy H.265 and MJPEG instead of encoding H.264, schema: {type: boolean}}
      responses:
        "200":
          description: The video, with any sound as AAC
          headers:
            Recording-Start: {description: The time of the first frame, schema: {type: string, format: date-time}}
            Recording-Type: {description: The media type with its codecs, schema: {type: string}}
          content: {video/mp4: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/recording/timeline:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: List what was recorded in a range of up to 8 days, and the actions in it
      parameters: [$ref: "#/components/parameters/From", $ref: "#/components/parameters/To"]
      responses:
        "200":
          description: Spans and marks, oldest first
          content:
            application/json:
              schema:
                type: object
                required: [from, to, record, spans, marks]
                properties:
                  from: {type: string, format: date-time}
                  to: {type: string, format: date-time}
                  record: {type: string, enum: [events, people, always]}
                  spans:
                    type: array
                    items:
                      type: object
                      properties:
                        from: {type: string, format: date-time}
                        to: {type: string, format: date-time}
                        gap: {type: string, description: Why nothing comes just before it, enum: [stopped, offline, format, clock, disk, paused, nobody, deleted]}
                  marks:
                    type: array
                    items:
                      type: object
                      properties:
                        from: {type: string, format: date-time}
                        to: {type: string, format: date-time}
                        action: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/recording/next:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Find when an action next begins, or without one when someone next comes into view
      parameters:
        - {name: after, in: query, required: true, schema: {type: string}}
        - {name: action, in: query, schema: {type: string}}
      responses:
        "200":
          description: The time
          content: {application/json: {schema: {type: object, properties: {time: {type: string, format: date-time}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/recording/boxes:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Get the tracks in a range of up to 10 minutes
      parameters: [$ref: "#/components/parameters/From", $ref: "#/components/parameters/To"]
      responses:
        "200":
          description: The frames with someone in them, as for a clip. Each t is in seconds after from
          content: {application/json: {schema: {type: object, properties: {frames: {type: array, items: {type: object}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/recording/picture:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Get the last recorded key frame up to a time
      parameters:
        - {name: at, in: query, required: true, schema: {type: string}}
        - {name: size, in: query, description: The most pixels on its longer side, schema: {type: integer, minimum: 16, maximum: 1920, default: 320}}
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/zones:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Get the camera's zones, lines and masks
      responses:
        "200": {$ref: "#/components/responses/Layout"}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Save them in the configuration file, and apply them at once
      description: A list that is left out stays as it is. 400 refuses the shapes; 409 says that the file cannot be changed. With the ETag of a GET in If-Match, 412 says that someone else has saved since.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Layout"}}}
      responses:
        "200": {$ref: "#/components/responses/Layout"}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/map:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Get the floor and furniture that the second look has found
      responses:
        "200":
          description: Each piece's outline, in fractions of the picture. The list is empty without a second look
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    kind: {type: string, enum: [floor, bed, sofa, chair, screen, mirror]}
                    points: {type: array, items: {type: array, items: {type: number}, minItems: 2, maxItems: 2}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/pause:
    parameters: [$ref: "#/components/parameters/Camera"]
    put:
      summary: Raise and record nothing for a time
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [minutes], properties: {minutes: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1440}}}
      responses:
        "200": {$ref: "#/components/responses/CameraState"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: End a pause
      responses:
        "200": {$ref: "#/components/responses/CameraState"}
        default: {$ref: "#/components/responses/Error"}

  /api/events:
    get:
      summary: List events, newest first
      parameters: &filters
        - {name: camera, in: query, schema: {type: array, items: {type: string}}}
        - {name: action, in: query, schema: {type: array, items: {type: string}}}
        - {name: rule, in: query, schema: {type: array, items: {type: string}}}
        - {name: zone, in: query, schema: {type: array, items: {type: string}}}
        - {name: verdict, in: query, schema: {type: string, enum: [right, wrong]}}
        - &open {name: open, in: query, schema: {type: boolean, enum: [true]}}
        - &since {name: since, in: query, description: A day or a time; included, schema: {type: string}}
        - &until {name: until, in: query, description: A day or a time; not included, schema: {type: string}}
        - &before {name: before, in: query, description: The cursor from a Link header, schema: {type: string}}
        - &limit {name: limit, in: query, description: By default 100 in JSON and all in CSV, schema: {type: integer, minimum: 1, maximum: 1000}}
      responses:
        "200":
          description: One page
          headers:
            Link: {description: The next page if there is one, schema: {type: string}}
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events.csv:
    get:
      summary: Export events
      parameters: *filters
      responses:
        "200": {description: UTF-8 with a byte order mark, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/live:
    get:
      summary: Follow events as they are raised or changed
      responses:
        "200": {description: Server-sent events that each hold one whole Event, content: {text/event-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/filters:
    get:
      summary: List the values that stored events have
      responses:
        "200":
          description: Each list in order
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                properties:
                  cameras: &names {type: array, items: {type: string}}
                  actions: *names
                  rules: *names
                  zones: *names
  /api/events/{event}:
    parameters: [$ref: "#/components/parameters/Event"]
    get:
      summary: Get one event
      responses: &event
        "200":
          description: The event as it now is
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/{event}/acknowledge:
    parameters: [$ref: "#/components/parameters/Event"]
    post:
      summary: Take an event's incident, which stays open
      responses: *event
  /api/events/{event}/close:
    parameters: [$ref: "#/components/parameters/Event"]
    post:
      summary: End an event's incident
      responses: *event
  /api/events/{event}/verdict:
    parameters: [$ref: "#/components/parameters/Event"]
    put:
      summary: Record whether an event was right
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [verdict], properties: {verdict: {$ref: "#/components/schemas/Verdict"}}}
      responses: *event
  /api/events/{event}/snapshot:
    parameters: [$ref: "#/components/parameters/Event"]
    get:
      summary: Get the picture at the event
      responses:
        "200": {$ref: "#/components/responses/Picture"}
        default: {$ref: "#/components/responses/Error"}
  /api/events/{event}/clip:
    parameters: [$ref: "#/components/parameters/Event"]
    get:
      summary: Get the event's clip, waiting for it if it is being recorded
      responses:
        "200": {description: H.264 in MP4, content: {video/mp4: {}}}
        "206": {description: A range of it, content: {video/mp4: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/{event}/boxes:
    parameters: [$ref: "#/components/parameters/Event"]
    get:
      summary: Get the tracks in the event's clip
      responses:
        "200":
          description: Each analysed frame; t and event_t are seconds into the clip
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                properties:
                  event_t: {type: number}
                  frames:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      properties:
                        t: {type: number}
                        width: {type: integer}
                        height: {type: integer}
                        tracks: {type: array, items: {$ref: "#/components/schemas/Track"}}
        default: {$ref: "#/components/responses/Error"}
  /api/incidents:
    get:
      summary: List incidents, newest first
      parameters: [*open, *since, *until, *before, *limit]
      responses:
        "200":
          description: One page. A Link header leads to the next
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Incident"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/incidents/{incident}:
    parameters: &incidentID
      - {name: incident, in: path, required: true, schema: {type: integer, format: int64}}
    get:
      summary: Get one incident
      responses: &incident
        "200":
          description: The incident as it now is
          content: {application/json: {schema: {$ref: "#/components/schemas/Incident"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/incidents/{incident}/acknowledge:
    parameters: *incidentID
    post:
      summary: Say that you are coming. It changes nothing unless the alarm sounds
      responses: *incident
  /api/incidents/{incident}/hand-back:
    parameters: *incidentID
    post:
      summary: Say that whoever took it is not coming. The alarm starts again
      responses: *incident
  /api/incidents/{incident}/notes:
    parameters: *incidentID
    post:
      summary: Add a note
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [note], properties: {note: {type: string, maxLength: 2000}}}}}
      responses: *incident
  /api/incidents/{incident}/close:
    parameters: *incidentID
    post:
      summary: End it, or give the outcome of one that is over. 409 while a camera sees someone on the floor, unless anyway is true
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [outcome]
              properties:
                outcome: &outcome {type: string, enum: [helped, got_up_alone, not_a_fall]}
                note: {type: string, maxLength: 2000}
                anyway: {type: boolean}
      responses: *incident
  /api/report:
    get:
      summary: Sum up a month's incidents, and how well each room was watched
      parameters: &month
        - {name: month, in: query, description: Such as 2027-03. The default is this one, schema: {type: string}}
      responses:
        "200": {description: The report, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/report.csv:
    get:
      summary: Export a month's incidents, one to a row
      parameters: *month
      responses:
        "200": {description: UTF-8 with a byte order mark, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/days:
    get:
      summary: List a room's days, newest first
      parameters: &days
        - &room {name: camera, in: query, description: Any camera of the room. It is needed if the box has several, schema: {type: string}}
        - {name: limit, in: query, description: How many days, schema: {type: integer, minimum: 1, maximum: 3660, default: 731}}
      responses:
        "200": {description: The days, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Day"}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/days.csv:
    get:
      summary: Export a room's days, oldest first
      parameters: *days
      responses:
        "200": {description: UTF-8 with a byte order mark, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/counts:
    get:
      summary: List the crossings of a room's lines by the hour, oldest first
      parameters: &counts [*room, *since, *until]
      responses:
        "200": {description: The hours with any crossing, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Count"}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/counts.csv:
    get:
      summary: Export the crossings of a room's lines
      parameters: *counts
      responses:
        "200": {description: UTF-8 with a byte order mark, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/log:
    get:
      summary: List who did what, newest first
      parameters: [*since, *until, *before, *limit]
      responses:
        "200":
          description: One page. A Link header leads to the next
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Entry"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/activity:
    get:
      summary: Get one day's activity, in slots of five minutes
      parameters:
        - {name: day, in: query, description: By default today, schema: {type: string, format: date}}
        - {name: camera, in: query, schema: {type: string}}
        - {name: summed, in: query, description: Add the cameras together. Each slot's camera is then the one asked for or empty, schema: {type: boolean, enum: [true]}}
      responses:
        "200":
          description: The seconds of each action, summed over people. Empty slots are left out
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                properties:
                  start: {type: string, format: date-time}
                  end: {type: string, format: date-time}
                  slots:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      properties:
                        start: {type: string, format: date-time}
                        camera: {type: string}
                        action: {type: string}
                        seconds: {type: number}
        default: {$ref: "#/components/responses/Error"}
  /api/alerts:
    get:
      summary: Get the state of alerting
      responses:
        "200":
          description: Receivers, cameras and the disk
          content: {application/json: {schema: {$ref: "#/components/schemas/Alerts"}}}
  /api/alerts/test:
    post:
      summary: Send every receiver a test alert
      responses:
        "200":
          description: How each fared
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  properties: {receiver: {type: string}, delivered: {type: boolean}, error: {type: string}}

  /api/learning:
    get:
      summary: List each camera's model history and bridge
      responses:
        "200":
          description: In the configuration's order
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Learning"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/model:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: Export the model in use
      responses:
        "200": {description: A model file, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/model/freeze:
    parameters: [$ref: "#/components/parameters/Camera"]
    post:
      summary: Stop or resume adapting and bridging
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [frozen], properties: {frozen: {type: boolean}}}
      responses:
        "200":
          description: The camera's learning
          content: {application/json: {schema: {$ref: "#/components/schemas/Learning"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/model/rollback:
    parameters: [$ref: "#/components/parameters/Camera"]
    post:
      summary: Go back to a kept version, and freeze the camera
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [version], properties: {version: {type: integer}}}
      responses:
        "200":
          description: The camera's learning
          content: {application/json: {schema: {$ref: "#/components/schemas/Learning"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/model/reset:
    parameters: [$ref: "#/components/parameters/Camera"]
    post:
      summary: Forget what the camera learned by itself; lessons stay
      responses:
        "200":
          description: The camera's learning
          content: {application/json: {schema: {$ref: "#/components/schemas/Learning"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cameras/{camera}/takes:
    parameters: [$ref: "#/components/parameters/Camera"]
    get:
      summary: List the takes that a lesson can still be made of
      responses:
        "200":
          description: Oldest first. A restart empties it
          content:
            application/json:
              schema: {type: array, items: {type: object, properties: {id: {type: integer}, windows: {type: integer}, recorded: {type: string, format: date-time}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Record the most prominent person for a lesson; 409 if nobody is seen
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [seconds], properties: {seconds: {type: number, minimum: 1, maximum: 10}}}
      responses:
        "201":
          description: The take
          content: {application/json: {schema: {type: object, properties: {id: {type: integer}, windows: {type: integer}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/lessons:
    get:
      summary: List the lessons
      responses:
        "200":
          description: Newest first
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Lesson"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Teach an action from takes; 409 if the guard refuses
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [camera, action, takes]
              properties: {camera: {type: string}, action: {type: string}, takes: {type: array, items: {type: integer}}}
      responses:
        "201":
          description: The lesson
          content: {application/json: {schema: {$ref: "#/components/schemas/Lesson"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/lessons/{lesson}:
    parameters:
      - {name: lesson, in: path, required: true, schema: {type: integer, format: int64}}
    delete:
      summary: Undo a lesson
      responses:
        "204": {description: It is undone}
        default: {$ref: "#/components/responses/Error"}
  /api/events/{event}/mark:
    parameters: [$ref: "#/components/parameters/Event"]
    post:
      summary: Record a verdict and learn from it; after a 409 only the verdict stands
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [right], properties: {right: {type: boolean}}}
      responses:
        "201":
          description: The lesson
          content: {application/json: {schema: {$ref: "#/components/schemas/Lesson"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The state folder's admin.token or one from watchd token. A signed-in browser's cookie also serves}
  parameters:
    From: {name: from, in: query, required: true, description: "RFC 3339, or a day or a time in the box's time zone", schema: {type: string}}
    To: {name: to, in: query, required: true, description: As from, schema: {type: string}}
    Camera: {name: camera, in: path, required: true, schema: {type: string}}
    Event: {name: event, in: path, required: true, schema: {type: integer, format: int64}}
  requestBodies:
    Offer: {required: true, content: {application/sdp: {}}}
  responses:
    Error:
      description: What went wrong
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
    Answer: {description: The answer; Location names the session, content: {application/sdp: {}}}
    Picture: {description: A JPEG picture, content: {image/jpeg: {}}}
    Layout:
      description: Zones, lines and masks
      content: {application/json: {schema: {$ref: "#/components/schemas/Layout"}}}
    CameraState:
      description: The camera's state
      content: {application/json: {schema: {$ref: "#/components/schemas/CameraState"}}}
  schemas:
    Token:
      type: object
      required: [name, role, created]
      properties:
        name: {type: string}
        role: {type: string, enum: [view, carer, admin]}
        created: {type: string, format: date-time}
        yours: {type: boolean, description: In the list; the request came with this token}
        token: {type: string, description: When it is made; the secret}
        link: {type: string, description: When it is made; signs a browser in for an hour. Relative to the page}
    Box:
      description: Left, top, width and height, in pixels
      type: array
      items: {type: integer}
      minItems: 4
      maxItems: 4
    Track:
      type: object
      properties:
        id: {type: integer}
        box: {$ref: "#/components/schemas/Box"}
        action: {type: string}
        confidence: {type: number}
        state: {type: string, enum: [upright, seated, resting, floor]}
    Camera:
      type: object
      required: [name, online, frames_analyzed, frames_dropped, tracks]
      properties:
        name: {type: string}
        online: {type: boolean}
        error: {type: string}
        width: {type: integer}
        height: {type: integer}
        frames_analyzed: {type: integer}
        frames_dropped: {type: integer}
        notice: {type: string, description: "What is amiss although the camera is online; absent if nothing is"}
        sight: {$ref: "#/components/schemas/Sight"}
        unseen_seconds: {type: number, description: Time since watchd started in which a fall could have been missed}
        idle: {type: boolean, description: "Nothing moves, so most frames are not decoded"}
        overloaded: {type: boolean, description: Over a tenth of the frames were dropped in the last five seconds}
        cpu_seconds: {type: number, description: Spent on decoding and analysis since the start}
        privacy: {type: boolean, description: Every picture shows only outlines}
        audio: {type: boolean, description: Its configuration asks for sound}
        hears: {type: boolean, description: And it has some that can be played}
        viewers: {type: integer}
        encoders: {type: integer}
        tracks: {type: array, items: {$ref: "#/components/schemas/Track"}}
    Learning:
      type: object
      additionalProperties: false
      properties:
        camera: {type: string}
        version: {type: integer}
        adapt: {type: boolean}
        frozen: {type: boolean}
        actions: {type: array, items: {type: string}}
        windows: {type: integer, format: int64, description: Since the daemon started}
        windows_dropped: {type: integer, format: int64}
        refused: {type: integer, description: Candidate models}
        last_refusal: {type: string}
        history:
          type: array
          description: Oldest first
          items:
            type: object
            additionalProperties: false
            properties:
              version: {type: integer}
              time: {type: string, format: date-time}
              cause: {type: string, enum: [start, adapted, bridged, lesson, undo, rollback, reset, upgrade, configuration, repair]}
              reference: {type: number, description: Its accuracy on the base model's reference windows}
              kept: {type: boolean, description: The camera can be rolled back to it}
        bridge:
          type: object
          nullable: true
          additionalProperties: false
          properties:
            sources: {type: array, items: {type: string}}
            mode: {type: string, enum: [waiting, unlabelled, partly labelled, paired, partly labelled and paired]}
            pairs: {type: integer}
            agreement_before: {type: number, description: With the sources on pairs held out; without those the validation score}
            agreement_after: {type: number}
            in_use: {type: boolean}
            reason: {type: string}
            parts:
              type: array
              items:
                type: object
                additionalProperties: false
                properties:
                  name: {type: string}
                  held_out: {type: number}
                  reverse: {type: number}
                  score: {type: number}
                  chosen: {type: boolean}
    Lesson:
      type: object
      additionalProperties: false
      properties:
        id: {type: integer, format: int64}
        camera: {type: string}
        time: {type: string, format: date-time}
        kind: {type: string, enum: [action, right, wrong]}
        action: {type: string}
        windows: {type: integer}
        event: {type: integer, format: int64}
    Verdict: {type: string, enum: [right, wrong, ""]}
    Event:
      type: object
      additionalProperties: false
      required: [id, time, camera, action, rule, zone, message, urgent, open, verdict, snapshot, clip, recording]
      properties:
        id: {type: integer, format: int64}
        time: {type: string, format: date-time}
        camera: {type: string, description: The name that the camera has now}
        camera_id: {type: string, description: Stays the same when the camera is renamed}
        privacy: {type: boolean, description: Its pictures hold only outlines}
        action: {type: string, description: "A rule's when or action, disk_low or box_fault"}
        rule: {type: string, description: Empty for a built-in rule}
        zone: {type: string, description: The zone or line}
        direction: {type: string, enum: [left, right, up, down]}
        message: {type: string}
        track: {type: integer}
        box: {$ref: "#/components/schemas/Box"}
        width: {type: integer}
        height: {type: integer}
        room: {type: string, description: For a camera that has one}
        resident: {type: string}
        urgent: {type: boolean, description: "Someone is on the floor, or its rule is urgent"}
        open: {type: boolean}
        incident: {type: integer, format: int64, description: Shared by the events of one incident or fault}
        ended: {type: string, format: date-time}
        ended_by: {type: string, description: "up, seen, back, moved, recovered, arrived, configuration, or who closed it"}
        acknowledged: {type: string, format: date-time}
        acknowledged_by: {type: string}
        repeats: {type: integer}
        escalated: {type: boolean}
        verdict: {$ref: "#/components/schemas/Verdict"}
        snapshot: {type: boolean}
        clip: {type: boolean}
        recording: {type: boolean, description: The clip is being made}
    Entry:
      type: object
      additionalProperties: false
      required: [time, what, by]
      properties:
        time: {type: string, format: date-time}
        what: {type: string, description: "In an incident: an event's action, acknowledged, handed_back, repeat, reminder, escalated, arrived, up, seen, recovered, configuration, note, closed or ended"}
        by: {type: string, description: "A token, a receiver, a camera, or watchd"}
        note: {type: string}
        about: {type: string, description: In the box's log; what was acted on}
    Incident:
      type: object
      additionalProperties: false
      required: [id, time, box, camera, room, open, alarm, on_floor, events, log]
      properties:
        drill: {type: boolean, description: It is a rehearsal and stays out of the reports}
        id: {type: integer, format: int64, description: That of its first event}
        time: {type: string, format: date-time}
        box: {type: string, description: The box's name}
        camera: {type: string}
        camera_id: {type: string}
        action: {type: string}
        message: {type: string}
        room_id: {type: string}
        room: {type: string}
        resident: {type: string}
        open: {type: boolean}
        alarm: {type: boolean, description: It needs an answer}
        on_floor: {type: boolean, description: "A camera of the room sees someone on the floor now, or last saw them there and cannot tell"}
        events: {type: array, items: {type: integer, format: int64}}
        log: {type: array, description: Oldest first, items: {$ref: "#/components/schemas/Entry"}}
        taken_by: {type: string}
        outcome: *outcome
        fell: {type: string, format: date-time, description: Absent unless it is about someone on the floor}
        answered: {type: string, format: date-time}
        arrived: {type: string, format: date-time}
        ended: {type: string, format: date-time}
        answer_seconds: {type: number}
        help_seconds: {type: number}
        floor_seconds: {type: number}
    Report:
      type: object
      additionalProperties: false
      properties:
        month: {type: string}
        box: {type: string}
        falls: {type: integer, description: Without those closed as not a fall}
        rooms:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              room: {type: string}
              falls: {type: integer}
              not_falls: {type: integer}
              others: {type: integer, description: Incidents of urgent rules}
              pauses: {type: integer}
              paused_seconds: {type: number}
              watched: {type: number, description: The share of the time in which a fall would have been noticed}
        hours: {type: array, minItems: 24, maxItems: 24, items: {type: integer}}
        outcomes: {type: object, description: By outcome or unrecorded, additionalProperties: {type: integer}}
        answer_seconds: &times {type: object, properties: {count: {type: integer}, median: {type: number}, longest: {type: number}}}
        help_seconds: *times
        floor_seconds: *times
    Shape:
      type: object
      additionalProperties: false
      required: [name, points]
      properties:
        name: {type: string}
        points:
          description: Each is x and y, as fractions of the picture from its top left
          type: array
          items: {type: array, minItems: 2, maxItems: 2, items: {type: number, minimum: 0, maximum: 1}}
        rest: {type: boolean, description: "Zones only: lying here is no fall"}
        in: {type: string, enum: [left, right, up, down], description: The way across a line that counts as in}
        alert: {type: string, enum: [enter, leave, loiter, cross], description: "What it raises without a rule: cross for a line, the others for a zone"}
    Layout:
      type: object
      additionalProperties: false
      properties:
        zones: &shapes {type: array, items: {$ref: "#/components/schemas/Shape"}}
        lines: *shapes
        masks: *shapes
    Day:
      type: object
      additionalProperties: false
      required: [day, bed_exits, walk_seconds, unseen_seconds]
      properties:
        day: {type: string, format: date, description: It runs from noon on this date until the next noon}
        start: {type: string, format: date-time}
        end: {type: string, format: date-time}
        over: {type: boolean}
        bed_exits: {type: integer, description: By day or night}
        walk_seconds: {type: number}
        sit_seconds: {type: number}
        lie_seconds: {type: number}
        unseen_seconds: {type: number}
        company_seconds: {type: number, description: With several people in view}
        blurred: {type: boolean, description: Company blurs the totals}
        walk_speed: {type: number, description: The median in metres a second for someone 1.65 m tall}
        walks: {type: integer, description: How many stretches that is from}
        rise_seconds: {type: number, description: The median time to rise from a seat}
        night:
          type: object
          additionalProperties: false
          properties:
            to_bed: {type: string, format: date-time}
            up: {type: string, format: date-time}
            still_in_bed: {type: boolean}
            exits: {type: array, items: {type: object, properties: {time: {type: string, format: date-time}, seconds: {type: number}}}}
            unseen_seconds: {type: number}
        band:
          type: array
          description: The times in which the bed was seen
          items: {type: object, properties: {from: {type: string, format: date-time}, until: {type: string, format: date-time}, in_bed: {type: boolean}}}
        figures: {type: object, additionalProperties: {type: number}, description: Those seen well enough to compare. to_bed and up are minutes on the clock since noon}
        usual: {type: object, additionalProperties: {type: number}}
        changes: {type: array, items: {type: object, properties: {figure: {type: string}, value: {type: number}, usual: {type: number}}}}
        summary: {type: string}
    Count:
      type: object
      additionalProperties: false
      properties:
        hour: {type: string, format: date-time}
        line: {type: string}
        in: {type: integer}
        out: {type: integer}
    CameraState:
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
        id: {type: string, description: Stays the same when the camera is renamed}
        online: {type: boolean}
        occupied: {type: boolean}
        people: {type: integer}
        action: {type: string}
        fall: {type: boolean}
        fault: {type: boolean}
        bed: {type: string, enum: ["", in, edge, out], description: Empty if no bed is known or it cannot be seen}
        bed_since: {type: string, format: date-time, description: "When that was first seen, to the minute"}
        bed_exit: {type: boolean}
        out_of_bed: {type: boolean}
        not_up: {type: boolean}
        no_movement: {type: boolean}
        pause_minutes: {type: integer}
        pause_ends: {type: string, format: date-time}
        sight: {$ref: "#/components/schemas/Sight"}
    Sight:
      type: object
      additionalProperties: false
      required: [sees]
      properties:
        sees: {type: boolean, description: A fall would be noticed now}
        cause:
          type: string
          description: The gravest thing that is wrong; absent if nothing is
          enum: [offline, masked, covered, dark, frozen, turned, overloaded, damaged, moved, slow, crowded, paused, stream, busy]
        problem: {type: string, description: The cause in words}
        remedy: {type: string}
        expected: {type: boolean, description: "The camera is paused, or the cause is usual for it at this hour"}
    Alerts:
      type: object
      additionalProperties: false
      properties:
        box: {type: string}
        time_zone: {type: string, description: An IANA name; Local if none is set}
        reaches_nobody: {type: boolean, description: "No receiver works, or some cameras are unreached"}
        unreached: {type: array, items: {type: string}, description: The cameras on which a fall would at first be told to no receiver that works}
        second_look: {type: boolean, description: Its model is loaded}
        warnings: *names
        faults: {type: array, items: {type: string}, description: Those warnings that say something has failed}
        configuration:
          type: object
          additionalProperties: false
          properties:
            error: {type: string, description: Why the last edit of the file changed nothing}
            needs_restart: *names
            no_file: {type: boolean, description: 'The daemon was started with --source, so zones cannot be saved'}
        receivers:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              name: {type: string}
              kind: {type: string, description: "The key that holds its address, such as webhook, ntfy or mqtt"}
              waiting: {type: integer}
              tested: {type: string, format: date-time, description: When it was last sent a test alert}
              answered: {type: string, format: date-time, description: When it last acknowledged one}
              error: {type: string}
        cameras: {type: array, items: {$ref: "#/components/schemas/CameraState"}}
        storage:
          type: object
          additionalProperties: false
          properties:
            bytes: {type: integer, format: int64}
            max_bytes: {type: integer, format: int64}
            free_bytes: {type: integer, format: int64}
            low: {type: boolean}
