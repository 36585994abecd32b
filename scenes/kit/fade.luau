--!strict
-- Over its `lifetime`, dims an entity's light, grows it, and takes its shader's `age` from 0 to 1.

type Fading = { entity: Entity, growth: vector, seconds: number, scale: vector, light: vector? }

parameters = { growth = vector.create(1, 1, 1) }

function start(self: Fading)
	local light = self.entity.point_light
	self.seconds, self.scale, self.light = self.entity.lifetime.seconds, self.entity.scale, light and light.color
end

function tick(self: Fading)
	local entity = self.entity
	local left = entity.lifetime.seconds / self.seconds
	entity.scale = self.scale * (self.growth + (vector.one - self.growth) * left * left)
	if self.light then
		entity.point_light.color = self.light * left * left
	end
	if entity.shader then
		entity.shader.age = 1 - left
	end
end
