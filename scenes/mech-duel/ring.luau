--!strict
-- A ring spins about its own axis while it tumbles about another, and spreads out when one round it is lost.

type Ring = { entity: Entity, spin: number, tumble: vector }

-- In degrees a second.
parameters = { spin = 15, tumble = vector.create(0, 8, 0) }

local SPREAD, SPREAD_SECONDS = 0.2, 2

function tick(self: Ring, dt: number)
	local ring = self.entity
	ring:rotate(self.spin * dt, ring.up)
	ring:rotate(vector.magnitude(self.tumble) * dt, self.tumble)
	if ring:time_left("spreading") then
		ring.scale += vector.one * SPREAD / SPREAD_SECONDS * dt
	end
end

function event(self: Ring, name: string)
	if name == "ring_lost" then
		self.entity:start_timer("spreading", SPREAD_SECONDS)
	end
end
