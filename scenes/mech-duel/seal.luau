--!strict
-- Rides on `self.ring`, `self.angle` round it, and keeps the shield up until it is shot.

type Seal = { entity: Entity, ring: Entity, angle: number, full_health: number, flash: number, glow: vector }

local RING_RADIUS = 10

local function place(self: Seal): vector
	local ring, angle = self.ring, math.rad(self.angle)
	return ring.position + (ring.forward * math.cos(angle) + ring.right * math.sin(angle)) * RING_RADIUS * ring.scale.x
end

function start(self: Seal)
	self.full_health, self.flash = self.entity.hitpoints.value, 1
	self.glow = self.entity:get("material", "crystal").emissive
	self.entity:teleport(place(self))
end

function tick(self: Seal, dt: number)
	local seal = self.entity
	seal.position = place(self)
	seal:rotate(90 * dt)
	if self.flash > 0 then
		self.flash = math.max(0, self.flash - 8 * dt)
		seal:get("material", "crystal").emissive = self.glow + vector.one * 3 * self.flash
	end
end

function damage(self: Seal)
	self.flash = 1
	if self.entity.hitpoints.value <= 0 then
		spawn("blast", self.entity.position)
	end
	broadcast("seal_struck")
end
