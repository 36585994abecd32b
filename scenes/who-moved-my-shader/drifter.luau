--!strict
-- The virus, or a fork of it. It wanders, sweeps its spot light about, and bolts when it is startled.

local maths = require("../kit/maths")
local part = require("../kit/part")
local ROUNDS = require("./rounds")

type Drifter = {
	entity: Entity,
	body: Entity,
	player: Entity,
	is_real: boolean,
	is_seen: boolean,
	is_scanning: boolean?,
}

parameters = { is_real = false }

local SCENERY = 1
local SHYNESS, NEAR_MISS_ANGLE, PANIC_SECONDS, PANIC_BOOST = 4.5, 12, 2.2, 1.7
local BEAM_LENGTH, BEAM_SPREAD, SCAN_RANGE = 6, 0.4, 13
local NEAREST_LAIR, FARTHEST_LAIR = 13, 27
-- So it begins by crossing the player's view.
local FIRST_STOP = vector.create(-6, 0, -7)

local function is_clear(from: vector, to: vector): boolean
	return physics.raycast(from, maths.unit(to - from), maths.distance(from, to), { mask = SCENERY }) == nil
end

local function best_lair(merit: (vector) -> number): vector
	local best, most = vector.zero, -math.huge
	for _, lair in find_tagged("lair") do
		local value = merit(lair.position) + math.random()
		if value > most then
			best, most = lair.position, value
		end
	end
	return best
end

local function hide(self: Drifter)
	local eye, here = self.player.position, self.entity.position
	self.entity:teleport(best_lair(function(place)
		local distance = maths.distance(eye, place)
		local is_fair = distance > NEAREST_LAIR and distance < FARTHEST_LAIR and maths.distance(here, place) > 8
		return (if is_fair then 2 else 0) + (if is_clear(eye, place + maths.UP * 1.4) then 0 else 1)
	end))
end

local function panic(self: Drifter)
	local drifter = self.entity
	if not drifter:time_left("panic") then
		local away = maths.unit(maths.level(drifter.position - self.player.position))
		drifter:go_to(best_lair(function(place)
			local way = place - drifter.position
			return if vector.magnitude(way) < 6 then -2 else vector.dot(vector.normalize(way), away)
		end))
		drifter:start_timer("panic", PANIC_SECONDS)
		self.body:play("Panic")
	end
end

local function pace(self: Drifter)
	local speed = ROUNDS[game.round].speed
	self.entity.wander.speed, self.entity.seek.speed = speed, speed * PANIC_BOOST
end

function start(self: Drifter)
	self.player, self.body = find("player") :: Entity, part(self.entity, "body")
	if self.is_real then
		self.entity:go_to(FIRST_STOP)
	else
		pace(self)
		hide(self)
	end
end

function timer(self: Drifter)
	self.entity:go_to(nil)
	self.body:play("Drift")
end

local function shine(self: Drifter, eye: vector)
	local lamp = part(self.body, "lamp")
	local wall = physics.raycast(lamp.position, lamp.forward, BEAM_LENGTH, { mask = SCENERY })
	local length = if wall then wall.distance + 0.1 else BEAM_LENGTH
	part(lamp, "beam").scale = vector.create(BEAM_SPREAD, BEAM_SPREAD, 1) * length
	local way = eye - maths.UP * 0.8 - lamp.position
	local is_in_cone = vector.magnitude(way) < SCAN_RANGE and maths.angle(lamp.forward, way) < lamp.spot_light.angle
	self.is_scanning = self.is_seen and is_in_cone
end

function tick(self: Drifter)
	local body, eye = self.body, self.player.position
	body.transform.rotation = vector.create(0, 50 * math.sin(1.3 * time.now()), 0)
	self.is_seen = is_clear(eye, body.position)
	if self.is_seen and maths.distance(eye, body.position) < SHYNESS then
		panic(self)
	end
	if self.is_real then
		shine(self, eye)
	end
end

function event(self: Drifter, name: string, data: any)
	if name == "shot" then
		spawn("pixels", self.body.position)
		broadcast(if self.is_real then "virus_hit" else "fork_hit", data)
		if self.is_real then
			timer(self)
			hide(self)
		else
			self.entity:destroy()
		end
	elseif name == "missed" and maths.angle(data, self.body.position - self.player.position) < NEAR_MISS_ANGLE then
		panic(self)
	elseif name == "round" then
		pace(self)
	elseif name == "ended" and data == "victory" then
		self.entity:destroy()
	end
end
