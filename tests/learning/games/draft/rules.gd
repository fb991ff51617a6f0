class_name Rules

const IN_POOL := 8  # the first so many of cards.json
const PICKS := 3
const BOMB := 32
const DUD := 0
const PLAIN := 14
