class_name MilestoneData
extends Resource
## A badge, won when all its conditions hold.

@export var id := 0
@export var title := ""
## Honey made since the start, spent or not.
@export var earned := 0.0
## Something to own `count` of, if anything.
@export var generator: GeneratorData
@export var count := 0
## What it pays the keeper.
@export var wax := 0
## The ids of the badges that come before it.
@export var after: Array[int] = []
