class_name Rules

const CANDIDATES := 10
