package main

import _ "watchd/internal/timerslack" // spares the runtime's wake-ups
