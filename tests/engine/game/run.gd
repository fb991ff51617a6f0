class_name Run
extends Node
## A name that the harness might want for itself.
