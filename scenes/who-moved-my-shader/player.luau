--!strict
-- Fires the debugger, and sounds the player's steps.

local maths = require("../kit/maths")
local part = require("../kit/part")
local trigger = require("../kit/trigger")

type Player = { entity: Entity, debugger: Entity, is_loaded: boolean, is_firing: boolean, walked: number }

local SCENERY, PESTS = 1, 4
local RELOAD_SECONDS, RANGE, STRIDE = 0.75, 60, 1.9
-- Pests are hit by a beam this wide, which is kinder to a stick.
local BEAM_RADIUS = 0.16
-- A stick that is pushed all the way adds this many pixels a second to its turn, so a light touch stays fine.
local STICK_BOOST = 733
local COIL_GLOW = vector.create(0.1, 1.6, 2.4)

function start(self: Player)
	self.debugger, self.walked = part(self.entity, "debugger"), 0
	self.is_loaded, self.is_firing = true, false
end

local function fire(self: Player)
	local player = self.entity
	local eye, way = player.position, player.forward
	local wall = physics.raycast(eye, way, RANGE, { mask = SCENERY })
	local reach = if wall then wall.distance else RANGE
	local pest = physics.raycast(eye, way, reach, { mask = PESTS, radius = BEAM_RADIUS })
	local muzzle, point = part(self.debugger, "muzzle").position, if pest then pest.point else eye + way * reach
	spawn("beam", muzzle, maths.unit(point - muzzle)).scale = vector.create(1, 1, maths.distance(muzzle, point) + 0.01)
	if pest then
		(pest.entity.parent or pest.entity):send("shot", pest.distance)
	else
		if wall then
			spawn("sparks", point + wall.normal * 0.15, wall.normal)
		end
		broadcast("missed", way)
	end
	self.is_loaded = false
	self.debugger:play("Fire", 0)
	self.debugger:get("material", "coil").emissive = vector.create(0.6, 0.03, 0)
	player:play_sound("shot")
	player:start_timer("reload", RELOAD_SECONDS)
end

function timer(self: Player)
	self.is_loaded = true
	self.debugger:get("material", "coil").emissive = COIL_GLOW
end

function tick(self: Player, dt: number)
	local player = self.entity
	if game.outcome then
		player:move_with(vector.zero)
		return
	end
	if input.held("turn_right") then
		player:rotate(-STICK_BOOST * player.first_person.sensitivity * input.value("turn_right") ^ 3 * dt)
	end
	local speed = if player.grounded then vector.magnitude(maths.level(player.velocity)) else 0
	self.walked += speed * dt
	if self.walked > STRIDE then
		self.walked = 0
		player:play_sound(if player.position.y < 1.45 then "splash" else "step")
	end
	self.is_firing = trigger("fire", self.is_firing)
	if self.is_loaded and self.is_firing then
		fire(self)
	elseif self.is_loaded then
		self.debugger:play(if speed > 1 then "Run" else "Idle")
	end
end
