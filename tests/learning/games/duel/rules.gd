class_name Rules

const HERO_HP := 14
const FOE_HP := 26
