## The meshes and materials that everything is made of. Each mesh is 1 m across, with its middle at the origin.

static var box: Mesh = BoxMesh.new()
static var ball := _sphere(10, 5)
static var rock := _sphere(6, 3)
static var gem := _sphere(4, 1)
static var cone := _cylinder(0.0, 7)
static var tapered := _cylinder(0.35, 10)

static var _materials: Dictionary[Color, StandardMaterial3D] = {}


## A matt material, which a MultiMesh's colours tint.
static func material(colour: Color) -> StandardMaterial3D:
	if colour not in _materials:
		var matt := StandardMaterial3D.new()
		matt.albedo_color = colour
		matt.metallic_specular = 0.0
		matt.vertex_color_use_as_albedo = true
		matt.vertex_color_is_srgb = true
		_materials[colour] = matt
	return _materials[colour]


## A new material that needs no light, and may be faded.
static func glow(colour: Color) -> StandardMaterial3D:
	var unlit := StandardMaterial3D.new()
	unlit.albedo_color = colour
	unlit.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	unlit.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	unlit.cull_mode = BaseMaterial3D.CULL_DISABLED
	return unlit


## A flat part of a ring of radius 1, centred on +Z. An [param inner_radius] of 0 fills it.
static func arc(inner_radius: float, degrees := 360.0) -> Mesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
	for index in 49:
		var spoke := Vector3.BACK.rotated(Vector3.UP, deg_to_rad(degrees) * (index / 48.0 - 0.5))
		surface.add_vertex(spoke * inner_radius)
		surface.add_vertex(spoke)
	return surface.commit()


static func _sphere(segments: int, rings: int) -> Mesh:
	var mesh := SphereMesh.new()
	mesh.radial_segments = segments
	mesh.rings = rings
	return _faceted(mesh)


static func _cylinder(top_radius: float, segments: int) -> Mesh:
	var mesh := CylinderMesh.new()
	mesh.top_radius = top_radius
	mesh.height = 1.0
	mesh.radial_segments = segments
	mesh.rings = 0
	return _faceted(mesh)


static func _faceted(mesh: Mesh) -> Mesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_smooth_group(-1)
	for vertex in mesh.get_faces():
		surface.add_vertex(vertex)
	surface.generate_normals()
	return surface.commit()
