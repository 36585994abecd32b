--!strict
-- Keeps `self.offset` from the mech for a while, then stays put and has a bolt dropped on it.

local maths = require("../kit/maths")
local part = require("../kit/part")

type Marker = { entity: Entity, mech: Entity, offset: vector, follows_for: number, age: number, bolt: Entity? }

parameters = { follows_for = 0.9 }

local GROUND, FLOOR_RADIUS = 1, 65
local DROP_HEIGHT, DROP_SECONDS = 70, 1

function start(self: Marker)
	self.age = 0
	tick(self, 0)
end

function tick(self: Marker, dt: number)
	local marker = self.entity
	self.age += dt
	if self.age < self.follows_for then
		local place = maths.level(self.mech.position + self.offset)
		marker.visible = vector.magnitude(place) < FLOOR_RADIUS
		local hit = physics.raycast(place + maths.UP * DROP_HEIGHT, -maths.UP, 100, { mask = GROUND })
		local on_ground = (if hit then hit.point else place) + maths.UP * 0.12
		if dt == 0 then
			marker:teleport(on_ground)
		else
			marker.position = on_ground
		end
	elseif not self.bolt and marker.visible then
		self.bolt = spawn("bolt", marker.position + maths.UP * DROP_HEIGHT, -maths.UP)
		part(marker, "beam").visible = true
	elseif self.bolt and self.bolt.exists then
		marker.shader.filled = (self.age - self.follows_for) / DROP_SECONDS
	else
		marker:destroy()
	end
end
