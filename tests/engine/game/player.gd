class_name Player
extends Node
## A name that the harness might want for itself.
