/** The daemon's replies, as far as the page reads them. openapi.yaml describes them in full. */

/** @typedef {{id: number, box: number[], action: string, confidence: number, state?: string}} Track A box is left, top, width and height. */

/** @typedef {{sees: boolean, cause?: string, problem?: string, remedy?: string, expected?: boolean}} Sight Whether a fall would be noticed now. */

/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {boolean} online
 * @property {string} [error] Why it is offline.
 * @property {string} [notice] What is amiss although it is online.
 * @property {Sight} sight
 * @property {number} unseen_seconds
 * @property {boolean} privacy
 * @property {boolean} audio
 * @property {boolean} hears
 * @property {boolean} idle
 * @property {boolean} overloaded
 * @property {number} width
 * @property {number} height
 * @property {number} frames_analyzed
 * @property {number} frames_dropped
 * @property {number} cpu_seconds
 * @property {number} viewers
 * @property {Track[]} tracks
 */

/**
 * @typedef {object} Event
 * @property {number} id
 * @property {string} time
 * @property {string} camera
 * @property {string} action
 * @property {string} rule
 * @property {string} zone
 * @property {string} message
 * @property {number[]} [box]
 * @property {number} [width]
 * @property {number} [height]
 * @property {boolean} urgent
 * @property {boolean} open
 * @property {number} [incident]
 * @property {string} [ended]
 * @property {string} [ended_by]
 * @property {string} [acknowledged]
 * @property {string} [acknowledged_by]
 * @property {"right" | "wrong" | ""} verdict
 * @property {boolean} snapshot
 * @property {boolean} clip
 * @property {boolean} recording
 */

/** @typedef {{time: string, what: string, by: string, note?: string, about?: string}} Entry Who did what. */

/**
 * @typedef {object} Incident
 * @property {number} id
 * @property {string} time
 * @property {string} box
 * @property {string} camera
 * @property {string} room
 * @property {string} [resident]
 * @property {string} message
 * @property {boolean} open
 * @property {boolean} alarm It needs an answer.
 * @property {boolean} on_floor
 * @property {number[]} events
 * @property {Entry[]} log
 * @property {string} [taken_by]
 * @property {string} [outcome]
 * @property {boolean} [drill] It is a rehearsal.
 * @property {string} [fell] Only for someone on the floor.
 * @property {string} [arrived]
 * @property {number} [answer_seconds]
 * @property {number} [help_seconds]
 * @property {number} [floor_seconds]
 */

/** @typedef {{count: number, median: number, longest: number}} Times */

/**
 * @typedef {object} Report
 * @property {string} month
 * @property {string} box
 * @property {number} falls
 * @property {{room: string, falls: number, not_falls: number, others: number, pauses: number, paused_seconds: number, watched?: number}[]} rooms
 * @property {number[]} hours
 * @property {Record<string, number>} outcomes
 * @property {Times} answer_seconds
 * @property {Times} help_seconds
 * @property {Times} floor_seconds
 */

/**
 * @typedef {object} Alerts
 * @property {string} box
 * @property {string} time_zone
 * @property {boolean} reaches_nobody
 * @property {string[]} unreached
 * @property {{error?: string, needs_restart: string[], no_file?: boolean}} configuration
 * @property {string[]} warnings
 * @property {boolean} second_look
 * @property {{name: string, kind: string, waiting: number, error?: string, tested?: string, answered?: string}[]} receivers
 * @property {{name: string, fall: boolean, fault: boolean, pause_ends?: string, sight: Sight, bed: "" | "in" | "edge" | "out", bed_since?: string, bed_exit: boolean, out_of_bed: boolean, not_up: boolean, no_movement: boolean}[]} cameras
 * @property {{bytes: number, max_bytes: number, free_bytes: number, low: boolean}} storage
 */

/** @typedef {{start: string, end: string, slots: {start: string, action: string, seconds: number}[]}} Activity */

/** @typedef {{name: string, points: number[][], rest?: boolean, in?: string, alert?: string}} Shape Points are fractions of the picture. */
/** @typedef {"zones" | "lines" | "masks"} Kind */
/** @typedef {Record<Kind, Shape[]>} Layout */

/** @typedef {{version: number, time: string, cause: string, reference: number, kept: boolean}} Version */

/**
 * @typedef {object} Bridge
 * @property {string[]} sources
 * @property {string} mode
 * @property {number} pairs
 * @property {number} agreement_before
 * @property {number} agreement_after
 * @property {boolean} in_use
 * @property {string} [reason]
 * @property {{name: string, score: number, chosen: boolean}[]} [parts]
 */

/**
 * @typedef {object} Learning
 * @property {string} camera
 * @property {number} version
 * @property {boolean} adapt
 * @property {boolean} frozen
 * @property {string[]} actions
 * @property {number} refused
 * @property {string} [last_refusal]
 * @property {Version[]} history Oldest first.
 * @property {Bridge | null} bridge
 */

/** @typedef {{id: number, camera: string, time: string, kind: "action" | "right" | "wrong", action: string, event?: number}} Lesson */

/**
 * @typedef {object} Piece Floor or furniture that the second look has found.
 * @property {string} kind
 * @property {number[][]} points
 */

/** @typedef {{name: string, keys: Record<string, unknown>}} Setting A camera, a room or a rule. A secret's key is `true`. */
/** @typedef {{version: string, time_zone: string, public_url: string, cameras: Setting[], rooms: Setting[], rules: Setting[]}} Settings */

export {};

/**
 * @typedef {object} Day From noon until noon.
 * @property {string} day
 * @property {string} start
 * @property {string} end
 * @property {boolean} over
 * @property {boolean} blurred
 * @property {number} unseen_seconds
 * @property {{to_bed?: string, up?: string, still_in_bed?: boolean, exits: {time: string, seconds: number}[], unseen_seconds: number}} [night]
 * @property {{from: string, until: string, in_bed: boolean}[]} band
 * @property {Record<string, number | undefined>} figures
 * @property {Record<string, number | undefined>} usual
 * @property {{figure: string, value: number, usual: number}[]} changes
 * @property {string} summary
 */

/** @typedef {{hour: string, line: string, in: number, out: number}} Count */
