--!strict
-- Mends the mech that walks into it.

type Kit = { entity: Entity }

function tick(self: Kit, dt: number)
	self.entity:rotate(120 * dt)
end

function trigger_enter(self: Kit, other: Entity)
	other:send("repair")
	self.entity:destroy()
end
