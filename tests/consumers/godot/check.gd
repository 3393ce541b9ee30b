extends SceneTree
## Plays the colliders baked from engine-models.mjs, whose folder is the argument after `--`.

const Models := preload("res://models.gd")
## Godot lets bodies at rest sink into each other by up to a centimetre.
const TOLERANCE := 0.015
const FRAMES := 240
const FORMS: Array[String] = [".gltf", ".obj.collider.glb"]

var folder: String = OS.get_cmdline_user_args()[0]
var checks := 0
var failures := 0
var worst := 0.0


func _initialize() -> void:
	await physics_frame
	var drops: Array = JSON.parse_string(FileAccess.get_file_as_string(folder + "/drops.json"))
	for drop: Dictionary in drops:
		await check_rest(drop.file, drop.x, drop.z, drop.radius, drop.due)
	for form in FORMS:
		for shape: String in ["sphere", "box", "capsule", "hull"]:
			await check_trigger("trigger-" + shape + form, 1)
		for shape: String in ["cover", "compound"]:
			await check_trigger("trigger-" + shape + form, 3)
		# Each starts with its middle at a height of 3. The coin is 1 wide and 0.1 thick.
		await check_dynamic("dynamic-box" + form, 0.05)
		await check_dynamic("dynamic-sphere" + form, Vector2(0.5, 0.05).length())
		await check_dynamic("dynamic-capsule" + form, 0.4)
		await check_dynamic("dynamic-cover" + form, 0.5)
		await check_dynamic("dynamic-hull" + form, 0.5)
		await check_dynamic("dynamic-compound" + form, 0.5)
		check_mass("dynamic-compound" + form)
		check_shapes("turned" + form, ["BoxShape3D"])
		check_shapes("hull" + form, ["ConvexPolygonShape3D"])
		check_shapes("compound" + form, ["BoxShape3D", "BoxShape3D", "ConvexPolygonShape3D"])
		check_shapes("mesh-auto" + form, ["ConcavePolygonShape3D"])
		await check_character("mesh" + form)
		await check_table("table" + form)
	# The sphere of a right triangle with legs of 2 is about the middle of its hypotenuse.
	await check_rest("godot-single-root.gltf", 1, 0, 0.25, 1 + sqrt(2) + 0.25)
	check_kept("omi-collider.gltf", "StaticBody3D", [Vector3.ONE, Vector3.ONE * 2])
	check_kept("dynamic-body.gltf", "RigidBody3D", [Vector3.ONE])
	print("Godot: %d checks, %d failed, worst miss %.4f" % [checks, failures, worst])
	quit(1 if failures else 0)


func expect(holds: bool, what: String) -> void:
	checks += 1
	if not holds:
		failures += 1
		printerr("FAILED: " + what)


func expect_near(found: float, due: float, what: String) -> void:
	worst = maxf(worst, absf(found - due))
	expect(absf(found - due) <= TOLERANCE, "%s is %.4f, not %.4f" % [what, found, due])


func stage(file: String) -> Node3D:
	var world := Node3D.new()
	world.add_child(Models.load_model(folder + "/baked/" + file))
	root.add_child(world)
	return world


func all(world: Node, type: String) -> Array[Node]:
	return world.find_children("*", type, true, false)


func add_body(world: Node3D, body: PhysicsBody3D, shape: Shape3D, at: Vector3) -> void:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = at
	world.add_child(body)


## Its top is at a height of 0.
func add_floor(world: Node3D) -> void:
	var slab := BoxShape3D.new()
	slab.size = Vector3(40, 2, 40)
	add_body(world, StaticBody3D.new(), slab, Vector3.DOWN)


## A ball that can only move up and down, so that it also rests on a slope.
func add_ball(world: Node3D, at: Vector3, radius: float) -> RigidBody3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	var ball := RigidBody3D.new()
	ball.axis_lock_linear_x = true
	ball.axis_lock_linear_z = true
	ball.can_sleep = false
	add_body(world, ball, shape, at)
	return ball


func play(frames: int) -> void:
	for _frame in frames:
		await physics_frame


func check_rest(file: String, x: float, z: float, radius: float, due: float) -> void:
	var world := stage(file)
	expect(all(world, "CollisionObject3D").size() == 1, file + " is one body")
	var ball := add_ball(world, Vector3(x, due + 0.5, z), radius)
	await play(FRAMES)
	expect_near(ball.position.y, due, "%s: the ball's height at %s, %s" % [file, x, z])
	world.free()


func check_trigger(file: String, shapes: int) -> void:
	var world := stage(file)
	var areas := all(world, "Area3D")
	expect(areas.size() == 1, "%s is one area, not %d" % [file, areas.size()])
	expect(all(world, "PhysicsBody3D").is_empty(), file + " has nothing solid")
	var area: Area3D = areas[0]
	expect(area.get_shape_owners().size() == shapes, "%s has %d shapes" % [file, shapes])
	var entered: Array[Node3D] = []
	area.body_entered.connect(func(body: Node3D) -> void: entered.append(body))
	add_floor(world)
	var ball := add_ball(world, Vector3(0, 4, 1), 0.25)
	var bystander := add_ball(world, Vector3(-1.6, 4, 0), 0.25)
	await play(FRAMES)
	expect(entered.count(ball) == 1, file + " fires once")
	expect(bystander not in entered, file + " ignores a ball that passes by")
	expect_near(ball.position.y, 0.25, file + ": the height of a ball that fell through")
	world.free()


func check_dynamic(file: String, due: float) -> void:
	var world := stage(file)
	expect(all(world, "CollisionObject3D").size() == 1, file + " is one body")
	var body: RigidBody3D = all(world, "RigidBody3D")[0]
	var middle := body.to_local(Vector3(1, 3, -2))
	add_floor(world)
	await play(FRAMES)
	expect_near(body.to_global(middle).y, due, file + ": the body's height")
	if file.ends_with(".gltf"):
		var mesh: MeshInstance3D = all(world, "MeshInstance3D")[0]
		var drawn := mesh.to_global(mesh.get_aabb().get_center())
		expect_near(drawn.y, due, file + ": the mesh's height")
	world.free()


func check_mass(file: String) -> void:
	var world := stage(file)
	var body: RigidBody3D = all(world, "RigidBody3D")[0]
	var due: Dictionary = JSON.parse_string(
		FileAccess.get_file_as_string(folder + "/dumbbell.json")
	)
	expect(is_equal_approx(body.mass, due.mass), "%s has a mass of %s" % [file, body.mass])
	for axis in 3:
		expect_near(body.center_of_mass[axis], due.center[axis], file + ": the centre of mass")
		var ratio: float = body.inertia[axis] / due.inertia[axis]
		expect(absf(ratio - 1) < 0.02, "%s has an inertia of %s" % [file, body.inertia])
	world.free()


func check_shapes(file: String, types: Array) -> void:
	var world := stage(file)
	var holders := all(world, "CollisionShape3D")
	var found := holders.map(func(holder: Node) -> String: return holder.shape.get_class())
	found.sort()
	expect(found == types, "%s has the shapes %s" % [file, found])
	var drawn := all(world, "MeshInstance3D").size()
	expect(drawn == int(file.ends_with(".gltf")), "%s draws %d meshes" % [file, drawn])
	world.free()


## A mesh is solid from one side only. The terrain lies between heights of 1.3 and 2.7.
func check_character(file: String) -> void:
	var world := stage(file)
	var character := CharacterBody3D.new()
	add_body(world, character, CapsuleShape3D.new(), Vector3(-3, 5, 0.2))
	for _frame in FRAMES:
		await physics_frame
		character.velocity = Vector3(1.5, 0 if character.is_on_floor() else -3, 0)
		character.move_and_slide()
	var has_walked := character.position.x > 0 and character.position.y > 2.3
	expect(character.is_on_floor() and has_walked, "%s: at %s" % [file, character.position])
	world.free()


## The table's legs are 0.2 thick and 1.5 high, at 1 from its middle along x and z.
func check_table(file: String) -> void:
	var world := stage(file)
	var bodies := all(world, "CollisionObject3D")
	expect(bodies.size() == 1, file + " is one body")
	var body: StaticBody3D = bodies[0]
	expect(body.get_shape_owners().size() > 32, file + " has many shapes")
	await play(2)
	var space := world.get_world_3d().direct_space_state
	var ray := PhysicsRayQueryParameters3D.create(Vector3(0, 0.6, 5), Vector3(0, 0.6, -5))
	expect(space.intersect_ray(ray).is_empty(), file + ": a ray passes between the legs")
	ray = PhysicsRayQueryParameters3D.create(Vector3(1, 0.6, 5), Vector3(1, 0.6, -5))
	var hit: Vector3 = space.intersect_ray(ray).get("position", Vector3.ZERO)
	expect(hit.z >= 1.1 and hit.z < 1.3, "%s: a ray meets a leg, at %s" % [file, hit])
	world.free()


func check_kept(file: String, type: String, sizes: Array[Vector3]) -> void:
	var world := stage(file)
	var found: Array[Vector3] = []
	for holder: CollisionShape3D in all(world, "CollisionShape3D"):
		var box := holder.shape as BoxShape3D
		found.append(box.size if box and holder.get_parent().is_class(type) else Vector3.ZERO)
	expect(found == sizes, "%s keeps its own boxes and gains nothing: %s" % [file, found])
	world.free()
