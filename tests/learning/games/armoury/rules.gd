class_name Rules

const SWORD := 0.95
const BOW := 0.85
const STICK := 0.2
const FOG := 0.0
