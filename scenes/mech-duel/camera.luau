--!strict
-- Shakes the view, widens it for a dash, keeps columns out of it, and circles the mech at the end.

local maths = require("../kit/maths")

type View = { entity: Entity, shake: number, rush: number, fov: number, columns: { Entity } }

-- A column is hidden while the camera is this near to it, and lower than this.
local NEAR, LOW = 7, 6

function start(self: View)
	self.shake, self.rush, self.fov = 0, 0, self.entity.camera.fov
	self.columns = find_tagged("column")
end

function tick(self: View, dt: number)
	local camera, orbit = self.entity.camera, self.entity.orbit_camera
	self.shake = math.max(0, self.shake - 1.8 * dt)
	self.rush = math.max(0, self.rush - 2 * dt)
	local phase = time.now() * 47
	camera.offset = vector.create(math.sin(phase), math.sin(phase * 1.31), 0) * 0.4 * self.shake ^ 2
	camera.fov = self.fov + 6 * math.sin(math.pi * self.rush ^ 2)
	local eye = self.entity.position
	for _, column in self.columns do
		local is_clear = eye.y > LOW or maths.distance(maths.level(eye), column.position) > NEAR
		if column.visible ~= is_clear then
			column.visible = is_clear
		end
	end
	if game.outcome == "defeat" then
		orbit.yaw += 14 * dt
		orbit.pitch += (-14 - orbit.pitch) * dt
		orbit.offset += (maths.UP * 4 - orbit.offset) * dt
	end
end

function event(self: View, name: string, data: any)
	if name == "hurt" or name == "quake" then
		self.shake = math.max(self.shake, if name == "hurt" then 0.5 + data / 25 else data)
	elseif name == "dashed" then
		self.rush = 1
	end
end
