extends RefCounted
## Lets the same code handle a Vector2 and a Vector3.

const _STEPS := 10000.0  # to a metre or a pixel. More digits would only make the trace longer


## Returns the part of a vector that lies along the ground.
static func flat(vector: Variant) -> Vector2:
	return vector if vector is Vector2 else Vector2(vector.x, vector.z)


static func rounded(number: float) -> float:
	return roundf(number * _STEPS) / _STEPS


## Returns a vector as a list of rounded numbers.
static func listed(vector: Variant) -> Array:
	var steps: Variant = (vector * _STEPS).round()
	if vector is Vector2:
		return [steps.x / _STEPS, steps.y / _STEPS]
	return [steps.x / _STEPS, steps.y / _STEPS, steps.z / _STEPS]


static func all_listed(vectors: Variant) -> Array:
	var lists := []
	for vector: Variant in vectors:
		lists.append(listed(vector))
	return lists
