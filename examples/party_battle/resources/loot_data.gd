class_name LootData
extends Resource
## Something that beaten monsters leave behind, as it is at level 1.

@export var title := ""
## How often it turns up, against the others of its table.
@export_range(0.0, 100.0, 0.1) var weight := 1.0
## What it sells for.
@export_range(0, 1000) var value := 0
## The attack that it gives each hero. The party keeps only its best charm.
@export_range(0, 50) var charm := 0
