class_name Rules

const GOAL := 50
const TURNS := 6
