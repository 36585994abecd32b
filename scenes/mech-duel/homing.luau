--!strict
-- Steers a projectile towards `self.target`, if whoever spawned it has given one.

local maths = require("../kit/maths")

type Shot = { entity: Entity, turn_speed: number, delay: number, target: Entity? }

parameters = { turn_speed = 90, delay = 0 }

function tick(self: Shot, dt: number)
	local shot, target = self.entity, self.target
	self.delay -= dt
	if target and target.exists and self.delay <= 0 then
		local way = maths.turn(maths.unit(shot.velocity), target.position - shot.position, self.turn_speed * dt)
		shot.velocity = way * shot.projectile.speed
	end
end

function hit(_: Shot, other: Entity, contact: Contact)
	if other:has_tag("shield") then
		spawn("ricochet", contact.point)
		broadcast("deflected")
	end
end

function damage(self: Shot)
	spawn("pop", self.entity.position)
end
