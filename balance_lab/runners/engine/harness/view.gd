extends RefCounted
## What one viewport shows in one frame. It culls as Godot's renderer does.

# The renderer skips an item that is fainter than this, and all below it.
const FAINTEST := 0.007

var _viewport: Viewport
var _world_2d: World2D
var _screen: Rect2
var _camera: Camera3D
var _frustum: Array[Plane]


func _init(viewport: Viewport) -> void:
	_viewport = viewport
	_world_2d = viewport.find_world_2d()
	_screen = viewport.get_visible_rect()
	_camera = null if viewport.disable_3d else viewport.get_camera_3d()
	if _camera:
		_frustum = _camera.get_frustum()


static func is_drawn(viewport: Viewport) -> bool:
	if viewport is Window:
		return viewport.visible
	return viewport.render_target_update_mode != SubViewport.UPDATE_DISABLED


func shows_2d(notifier: VisibleOnScreenNotifier2D) -> bool:
	var layer := notifier.get_canvas_layer_node()
	if not (_shows_layer(layer) if layer else notifier.get_world_2d() == _world_2d):
		return false
	var canvas := layer.get_final_transform() if layer else _viewport.canvas_transform
	var to_screen := _viewport.global_canvas_transform * canvas
	# The renderer adds the rectangle to the item's own, which is the point at its origin.
	var own := Rect2().merge(notifier.rect) if notifier.rect.size else Rect2()
	return (
		_screen.intersects(to_screen * notifier.get_global_transform() * own, true)
		and notifier.is_visible_in_tree()
		and _is_reached(notifier, to_screen)
	)


func shows_3d(notifier: VisibleOnScreenNotifier3D) -> bool:
	if not (_camera and _camera.cull_mask & notifier.layers and notifier.is_visible_in_tree()):
		return false
	var box := notifier.get_global_transform_interpolated() * notifier.aabb
	for plane in _frustum:
		if plane.distance_to(box.get_support(-plane.normal)) >= 0.0:
			return false
	return notifier.get_world_3d() == _camera.get_world_3d()


func may_occlude(notifier: Node) -> bool:
	return notifier is Node3D and _viewport.use_occlusion_culling


func _shows_layer(layer: CanvasLayer) -> bool:
	return _viewport == (layer.custom_viewport if layer.custom_viewport else layer.get_viewport())


## Whether the renderer, on its way down the tree, gets as far as this item.
func _is_reached(item: CanvasItem, to_screen: Transform2D) -> bool:
	var alpha := 1.0
	var clip := _screen
	while item:
		alpha *= item.modulate.a
		if not item.visibility_layer & _viewport.canvas_cull_mask:
			return false
		if item is Control and item.clip_contents:
			var area: Rect2 = item.get_global_transform() * Rect2(Vector2.ZERO, item.size)
			clip = clip.intersection(to_screen * area)
		item = null if item.top_level else item.get_parent() as CanvasItem
	return alpha >= FAINTEST and clip.has_area()
