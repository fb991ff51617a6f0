extends RefCounted
## One look at the screen: what would take a click, and where. It sends no event to find out.
##
## Points and areas are in the window's pixels, as events have them.

# Shares of a target's area that are tried in turn, since a neighbour may cover its middle.
const AIMS: Array[Vector2] = [
	Vector2(0.5, 0.5),
	Vector2(0.2, 0.5),
	Vector2(0.8, 0.5),
	Vector2(0.5, 0.15),
	Vector2(0.5, 0.85),
	Vector2(0.1, 0.1),
	Vector2(0.9, 0.1),
	Vector2(0.1, 0.9),
	Vector2(0.9, 0.9),
]
# The width of what has no shape to measure, as a share of the screen's shorter side.
const USUAL_SIZE := 0.08
# A dialog is above every canvas layer, and a sub-viewport's layers all lie inside one.
const WINDOW_HEIGHT := 1.0e6
const INNER_HEIGHT := 1.0e-4

var screen: Rect2
## Every node of the game but those that are hidden, in the order of the tree.
var nodes: Array[Node] = []

var _covers := []  # of [height, order, node, area], the topmost first


func _init(root: Window) -> void:
	screen = screen_of(root)
	for node in root.find_children("*", "", true, false):
		if (node is CanvasItem or node is Node3D) and not node.is_visible_in_tree():
			continue
		if node is Control:
			if not _is_in_view(node.get_viewport()):
				continue
			var ignores: bool = node.get_mouse_filter_with_override() == Control.MOUSE_FILTER_IGNORE
			if not ignores and node is not SubViewportContainer:
				_covers.append([_height_of(node), nodes.size(), node, area_of(node)])
		elif node is Window and node.visible:
			var own: Rect2 = node.get_screen_transform() * node.get_visible_rect()
			var area := screen if node.exclusive or node.popup_window else own
			_covers.append([WINDOW_HEIGHT / 2, nodes.size(), node, area])
		nodes.append(node)
	_covers.sort()
	_covers.reverse()


func buttons() -> Array[BaseButton]:
	var found: Array[BaseButton] = []
	for node in nodes:
		if node is BaseButton and is_open(node):
			found.append(node)
	return found


## Buttons, and the other controls, areas and bodies that a script of the game listens to.
func clickables() -> Array[Node]:
	return nodes.filter(func(node: Node) -> bool: return _listens(node) and is_open(node))


## Whether a click could reach it now.
func is_open(node: Node) -> bool:
	if not node.can_process() or (node is BaseButton and node.disabled):
		return false
	return _open_point(node).is_finite()


## Where a player would aim: at a part that is not covered, if there is one.
func aim_at(node: Node) -> Vector2:
	var point := _open_point(node)
	return point if point.is_finite() else area_of(node).get_center()


## Whether a click there would come to this node, or with null to the game behind the interface.
func reaches(point: Vector2, node: Node) -> bool:
	if not screen.has_point(point):
		return false
	var taker := _topmost_at(point)
	while taker and taker != node:
		if taker is Window or (taker is Control and taker.mouse_filter == Control.MOUSE_FILTER_STOP):
			return false
		taker = null if taker.top_level else taker.get_parent() as CanvasItem
	return taker == node if node is Control else node == null or area_of(node).has_point(point)


static func screen_of(root: Window) -> Rect2:
	return root.get_screen_transform() * root.get_visible_rect()


## The box around a control, a collision shape or a sprite.
static func area_of(node: Node) -> Rect2:
	var to_window := node.get_viewport().get_screen_transform()
	if node is Control:
		return to_window * node.get_global_transform_with_canvas() * Rect2(Vector2.ZERO, node.size)
	var parts: Array = [node] + node.get_children()
	for part: Node in parts:
		if part is CollisionShape2D and part.shape:
			return to_window * part.get_global_transform_with_canvas() * part.shape.get_rect()
	for part: Node in parts:
		if part is Sprite2D and part.texture:
			return to_window * part.get_global_transform_with_canvas() * part.get_rect()
	var middle := -Vector2.ONE * 1.0e6
	if node is CanvasItem:
		middle = to_window * node.get_global_transform_with_canvas().origin
	elif node is Node3D:
		var camera := node.get_viewport().get_camera_3d()
		var shapes := parts.filter(func(part: Node) -> bool: return part is CollisionShape3D)
		var place: Vector3 = (shapes[0] if shapes else node).global_position
		if camera and not camera.is_position_behind(place):
			middle = to_window * camera.unproject_position(place)
	var size := screen_of(node.get_tree().root).size
	return Rect2(middle, Vector2.ZERO).grow(USUAL_SIZE * minf(size.x, size.y) / 2)


## The game's own functions that a signal of this node calls.
static func handlers_of(node: Node, signal_name: StringName) -> Array[Callable]:
	var found: Array[Callable] = []
	for connection in node.get_signal_connection_list(signal_name):
		var listener: Object = connection.callable.get_object()
		if is_instance_valid(listener) and (listener.get_script() or listener is Script):
			found.append(connection.callable)
	return found


func _open_point(node: Node) -> Vector2:
	var area := area_of(node).intersection(screen)
	if area.has_area():
		# Only a control is sure to fill its box.
		for share: Vector2 in AIMS if node is Control else AIMS.slice(0, 1):
			var point := area.position + area.size * share
			if reaches(point, node):
				return point
	return Vector2.INF


func _topmost_at(point: Vector2) -> Node:
	for cover: Array in _covers:
		if cover[3].has_point(point) and (cover[2] is Window or _holds(cover[2], point)):
			return cover[2]
	return null


static func _holds(control: Control, point: Vector2) -> bool:
	var viewport := control.get_viewport()
	var in_view := viewport.get_screen_transform().affine_inverse() * point
	var own := control.get_global_transform_with_canvas().affine_inverse() * in_view
	if not (Rect2(Vector2.ZERO, control.size).has_point(own)):
		return false
	if control.has_method("_has_point") and not control.call("_has_point", own):
		return false
	var above: CanvasItem = control
	while above and not above.top_level:
		above = above.get_parent() as CanvasItem
		if above is Control and above.clip_contents and not area_of(above).has_point(point):
			return false
	return viewport.get_visible_rect().has_point(in_view)


## Godot gives a click to the highest canvas layer, and there to the last in the tree.
static func _height_of(item: CanvasItem) -> float:
	var layer := item.get_canvas_layer_node()
	var height := float(layer.layer) if layer else 0.0
	var viewport := item.get_viewport()
	if viewport is SubViewport:
		return _height_of(viewport.get_parent()) + height * INNER_HEIGHT
	return height + WINDOW_HEIGHT if viewport.get_parent() else height


static func _is_in_view(viewport: Viewport) -> bool:
	if viewport is Window:
		return viewport.visible
	var holder := viewport.get_parent() as SubViewportContainer
	return holder and holder.is_visible_in_tree() and _is_in_view(holder.get_viewport())


static func _listens(node: Node) -> bool:
	if node is BaseButton:
		return true
	if node is Control:
		var takes_input := node.has_method("_gui_input") or node.has_method("_get_drag_data")
		return takes_input or handlers_of(node, "gui_input") or _waits_under_the_mouse(node)
	if node is CollisionObject2D or node is CollisionObject3D:
		var is_pickable: bool = node.get("input_pickable" if node is Node2D else "input_ray_pickable")
		if is_pickable and node.collision_layer:
			var takes_input := node.has_method("_input_event") or handlers_of(node, "input_event")
			return takes_input or _waits_under_the_mouse(node)
	return false


## It notes when the mouse is over it, and hears of the click as everything else does.
static func _waits_under_the_mouse(node: Node) -> bool:
	for handler in handlers_of(node, "mouse_entered"):
		var listener := handler.get_object()
		if listener == node or listener == node.owner:
			if listener.has_method("_input") or listener.has_method("_unhandled_input"):
				return true
	return false
