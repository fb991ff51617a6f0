class_name Rules

const LEAD := 0.1
const SPREAD := 0.15
