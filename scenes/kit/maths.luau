--!strict
-- Angles are in degrees.

local maths = {}

maths.UP = vector.create(0, 1, 0)

function maths.level(way: vector): vector
	return vector.create(way.x, 0, way.z)
end

-- A way of no length gives `fallback`, or else +Z.
function maths.unit(way: vector, fallback: vector?): vector
	return if vector.magnitude(way) > 1e-5 then vector.normalize(way) else fallback or vector.create(0, 0, 1)
end

function maths.distance(from: vector, to: vector): number
	return vector.magnitude(to - from)
end

function maths.angle(one: vector, other: vector): number
	return math.deg(math.atan2(vector.magnitude(vector.cross(one, other)), vector.dot(one, other)))
end

-- The level way that is this far round from +Z, towards +X.
function maths.compass(degrees: number): vector
	return vector.create(math.sin(math.rad(degrees)), 0, math.cos(math.rad(degrees)))
end

-- Turns a unit vector towards another way, by no more than `degrees`.
function maths.turn(from: vector, to: vector, degrees: number): vector
	local angle = math.rad(math.min(degrees, maths.angle(from, to)))
	local aside = maths.unit(to - from * vector.dot(from, to), maths.unit(vector.cross(maths.UP, from)))
	return maths.unit(from * math.cos(angle) + aside * math.sin(angle))
end

function maths.between(low: number, high: number): number
	return low + (high - low) * math.random()
end

function maths.scatter(reach: number): vector
	return vector.create(maths.between(-1, 1), maths.between(-1, 1), maths.between(-1, 1)) * reach
end

function maths.clock(seconds: number): string
	return string.format("%d:%02d", seconds // 60, seconds % 60)
end

return maths
