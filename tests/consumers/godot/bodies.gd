extends SceneTree
## Plays the copies baked from body-models.mjs, as the editor has imported them into res://rigs.

const SENTRIES: Array[String] = ["sentry.gltf", "sentry-centimetres.gltf", "sentry-mirrored.gltf"]
const KNIGHT := "kaykit-knight.glb"
const SAMPLES := 12
## A vertex that is nearer to a hit box than this is in it.
const TOUCHING := 0.0005

var checks := 0
var failures := 0


func _initialize() -> void:
	await physics_frame
	var characters := SENTRIES.duplicate()
	if FileAccess.file_exists("res://rigs/" + KNIGHT):
		characters.append(KNIGHT)
	for file: String in characters:
		await check_hit_boxes(file)
		await check_stays(file)
	for file: String in ["sentry-capsule.gltf", "sentry-plain.gltf"]:
		await check_stays(file)
	await check_head(stage("sentry.gltf.collider.glb"), Vector3(0, 1.68, 0), "the lone collider")
	await check_door()
	for file: String in ["doorway-godot", "doorway-unreal"]:
		await check_doorway(file + ".gltf", 3 if file == "doorway-godot" else 1, 1)
		await check_doorway(file + ".gltf.collider.glb", 1, 0)
	await check_crate()
	print("Godot: %d checks, %d failed, of imported scenes" % [checks, failures])
	quit(1 if failures else 0)


func expect(holds: bool, what: String) -> void:
	checks += 1
	if not holds:
		failures += 1
		printerr("FAILED: " + what)


func stage(file: String, world := Node3D.new()) -> Node3D:
	var scene: PackedScene = load("res://rigs/" + file)
	world.add_child(scene.instantiate())
	root.add_child(world)
	return world


func all(world: Node, type: String) -> Array[Node]:
	return world.find_children("*", type, true, false)


func play(frames: int) -> void:
	for _frame in frames:
		await physics_frame


func pose(world: Node3D, clip: String, fraction: float) -> void:
	var player: AnimationPlayer = all(world, "AnimationPlayer")[0]
	player.play(clip)
	player.seek(fraction * player.current_animation_length, true)
	player.pause()
	await play(3)


func cast(world: Node3D, from: Vector3, to: Vector3) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(from, to)
	ray.collide_with_areas = true
	return world.get_world_3d().direct_space_state.intersect_ray(ray)


func bone_place(skeleton: Skeleton3D, bone: int) -> Transform3D:
	return skeleton.global_transform * skeleton.get_bone_global_pose(bone)


## Where the skins draw their vertices now.
func skinned_vertices(world: Node3D) -> PackedVector3Array:
	var places := PackedVector3Array()
	for mesh: MeshInstance3D in all(world, "MeshInstance3D"):
		if not mesh.skin:
			continue
		var skeleton: Skeleton3D = mesh.get_node(mesh.skeleton)
		var binds: Array[Transform3D] = []
		for bind in mesh.skin.get_bind_count():
			var bone := skeleton.find_bone(mesh.skin.get_bind_name(bind))
			binds.append(bone_place(skeleton, bone) * mesh.skin.get_bind_pose(bind))
		for surface in mesh.mesh.get_surface_count():
			var arrays := mesh.mesh.surface_get_arrays(surface)
			var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
			for vertex in vertices.size():
				var place := Vector3.ZERO
				for slot in range(4 * vertex, 4 * vertex + 4):
					var moved := binds[arrays[Mesh.ARRAY_BONES][slot]] * vertices[vertex]
					place += moved * arrays[Mesh.ARRAY_WEIGHTS][slot]
				places.append(place)
	return places


## How far each vertex that is outside the hit boxes is from them, rounded up to a millimetre.
func escapes(world: Node3D, vertices: PackedVector3Array) -> Array[float]:
	var space := world.get_world_3d().direct_space_state
	var ball := SphereShape3D.new()
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = ball
	query.collide_with_areas = true
	var distances: Array[float] = []
	for vertex in vertices:
		query.transform.origin = vertex
		ball.radius = TOUCHING
		while ball.radius < 0.2 and space.intersect_shape(query, 1).is_empty():
			ball.radius = snappedf(ball.radius + 0.0006, 0.001)
		if ball.radius > 1.5 * TOUCHING:
			distances.append(ball.radius)
	return distances


func check_hit_boxes(file: String) -> void:
	var world := stage(file)
	await play(3)
	expect(all(world, "PhysicsBody3D").is_empty(), file + " has nothing solid")
	var areas := all(world, "Area3D")
	expect(areas.size() >= 15, "%s has %d areas" % [file, areas.size()])
	for area: Area3D in areas:
		expect(area.global_basis.get_scale().distance_to(Vector3.ONE) < 0.001, file + " is rigid")
	expect(escapes(world, skinned_vertices(world)).is_empty(), file + ": the rest pose is held")
	var player: AnimationPlayer = all(world, "AnimationPlayer")[0]
	var distances: Array[float] = [0.0]
	var count := 0
	for clip in player.get_animation_list():
		for sample in SAMPLES:
			await pose(world, clip, float(sample) / SAMPLES)
			var vertices := skinned_vertices(world)
			count += vertices.size()
			distances.append_array(escapes(world, vertices))
	var percent := 100.0 * (distances.size() - 1) / count
	var worst: float = distances.max()
	print("%s: %.1f%% of the vertices leave, by at most %.3f" % [file, percent, worst])
	expect(percent < 3 and worst <= 0.03, file + " stays in its hit boxes")
	await pose(world, player.get_animation_list()[0], 0.5)
	var skeleton: Skeleton3D = all(world, "Skeleton3D")[0]
	var head := bone_place(skeleton, skeleton.find_bone("head"))
	var up := head.basis.y.normalized() * (0.5 if file == KNIGHT else 0.18)
	await check_head(world, head.origin + up, file)


func check_head(world: Node3D, at: Vector3, what: String) -> void:
	await play(3)
	var found: Node = cast(world, at + Vector3.BACK * 5, at).get("collider")
	expect(found and found.name == "head_hitbox", "%s: a ray at the head finds %s" % [what, found])
	world.free()


## A solid body inside a character would push it away for ever.
func check_stays(file: String) -> void:
	var character := CharacterBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = CapsuleShape3D.new()
	holder.position.y = 1
	character.add_child(holder)
	stage(file, character)
	for _frame in 120:
		await physics_frame
		character.move_and_slide()
	expect(not all(character, "Area3D").is_empty(), file + " has an area")
	expect(character.position.length() < 0.001, "%s moves to %s" % [file, character.position])
	if file == "sentry-capsule.gltf":
		var capsule: CollisionShape3D = all(all(character, "Area3D")[0], "CollisionShape3D")[0]
		expect(capsule.global_basis.y.is_equal_approx(Vector3.UP), file + " stands upright")
	character.free()


## The leaf hangs at x = -0.5, and opens towards -z.
func check_door() -> void:
	var world := stage("door.gltf")
	for is_open: bool in [false, true]:
		await pose(world, "open", 1 if is_open else 0)
		var through := cast(world, Vector3(0.1, 1, 5), Vector3(0.1, 1, -5))
		var along := cast(world, Vector3(0.4, 1, -0.7), Vector3(-5, 1, -0.7))
		expect(through.is_empty() == is_open, "the doorway, open: %s" % is_open)
		expect(along.is_empty() != is_open, "the space behind the door, open: %s" % is_open)
		var leaf: Node = (along if is_open else through).get("collider")
		expect(leaf is StaticBody3D and leaf.name == "leaf_body", "a ray meets %s" % leaf)
		expect(not cast(world, Vector3(1, 1, 5), Vector3(1, 1, -5)).is_empty(), "the wall stays")
	world.free()


## The artist's frames reach to z = 0.3, and the wall to 0.1.
func check_doorway(file: String, bodies: int, meshes: int) -> void:
	var world := stage(file)
	await play(3)
	expect(all(world, "CollisionObject3D").size() == bodies, "%s has %d bodies" % [file, bodies])
	expect(all(world, "MeshInstance3D").size() == meshes, "%s draws %d meshes" % [file, meshes])
	expect(cast(world, Vector3(0, 1, 5), Vector3(0, 1, -5)).is_empty(), file + " is open")
	for x: float in [-1, 1]:
		var hit: Vector3 = cast(world, Vector3(x, 1, 5), Vector3(x, 1, -5)).get(
			"position", Vector3.ZERO
		)
		expect(absf(hit.z - 0.3) < 0.001, "%s: a ray meets a frame at %s" % [file, hit])
	world.free()


## A dynamic body around Godot's own static one would be thrown out of it.
func check_crate() -> void:
	var world := stage("crate.gltf")
	await play(60)
	expect(all(world, "CollisionObject3D").size() == 1, "the crate is one body")
	var meshes := all(world, "MeshInstance3D")
	expect(meshes.size() == 1 and meshes[0].global_position == Vector3.ZERO, "the crate stays")
	world.free()
