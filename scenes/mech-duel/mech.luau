--!strict
-- Walks, flies and dashes.

local maths = require("../kit/maths")
local part = require("../kit/part")
local trigger = require("../kit/trigger")

type Mech = {
	entity: Entity,
	torso: Entity,
	full_armour: number,
	fuel: number,
	is_flying: boolean,
	has_jets: boolean,
	dash_until: number,
	walked: number,
	fall_speed: number,
}

local CLIMB_SPEED, THRUST, CEILING = 15, 75, 26
local DASH_SPEED = 38
-- Fuel runs from 0 to 1.
local FLIGHT_COST, DASH_COST, REFUEL_RATE = 0.3, 0.25, 0.45
local STRIDE, HIP_TURN_SPEED = 3.96, 540
local REPAIR = 30

function start(self: Mech)
	self.fuel, self.walked, self.dash_until, self.fall_speed = 1, 0, 0, 0
	self.is_flying, self.has_jets = false, false
	self.torso, self.full_armour = part(self.entity, "torso"), self.entity.hitpoints.value
end

local function set_jets(self: Mech, are_on: boolean)
	if are_on ~= self.has_jets then
		self.has_jets = are_on
		self.entity:set_parameter("thrust", if are_on then 1 else 0)
		for _, name in { "left_jet", "right_jet" } do
			part(self.torso, name).particle_system.count = if are_on then 3 else 0
		end
	end
end

local function fly(self: Mech, dt: number): boolean
	local mech = self.entity
	-- An empty tank needs a new press, or the jets would sputter.
	self.is_flying = self.fuel > 0 and trigger("fly", self.is_flying)
	if self.is_flying then
		self.fuel = math.max(0, self.fuel - FLIGHT_COST * dt)
		local climb = math.min(mech.velocity.y + THRUST * dt, CLIMB_SPEED, CEILING - mech.position.y)
		mech.velocity = maths.level(mech.velocity) + maths.UP * (if mech.grounded then 8 else climb)
	elseif mech.grounded and time.now() > self.dash_until then
		self.fuel = math.min(1, self.fuel + REFUEL_RATE * dt)
	end
	return self.is_flying
end

local function dash(self: Mech, way: vector): boolean
	if input.pressed("dash") and self.fuel >= DASH_COST and time.now() > self.dash_until then
		self.fuel, self.dash_until = self.fuel - DASH_COST, time.now() + 0.4
		self.entity.velocity = way * DASH_SPEED
		self.entity:play_sound("dash")
		broadcast("dashed")
	end
	return time.now() < self.dash_until
end

-- The legs face the way that it goes, or away from that when it backs off.
local function animate(self: Mech, ahead: vector, is_airborne: boolean, dt: number)
	local mech = self.entity
	local going = maths.level(mech.velocity)
	local speed, is_backing = vector.magnitude(going), maths.angle(going, ahead) > 105
	local facing = if speed < 1 or is_airborne then ahead elseif is_backing then -going else going
	mech.forward = maths.turn(mech.forward, facing, HIP_TURN_SPEED * dt)
	self.torso:play(if is_airborne then "Fly" else "Idle")

	if mech.grounded and self.fall_speed > 10 then
		mech:play("Land", 0.05)
		mech:start_timer("landing", 0.3)
		mech:play_sound("step")
		spawn("dust", mech.position)
	elseif is_airborne then
		mech:play("Fly")
	elseif speed >= 1 then
		if (mech:time_left("landing") or 0) < 0.15 then
			mech:play(if is_backing then "Back" else "Run")
		end
		self.walked += speed * dt
		if self.walked > STRIDE then
			self.walked -= STRIDE
			mech:play_sound("step")
		end
	elseif not mech:time_left("landing") then
		mech:play("Idle")
	end
	self.fall_speed = -mech.velocity.y
end

function tick(self: Mech, dt: number)
	local mech, camera = self.entity, render.camera()
	if game.outcome or not camera then
		set_jets(self, false)
		if mech.hitpoints.value > 0 then
			animate(self, mech.forward, not mech.grounded, dt)
		end
		return
	end
	local ahead = maths.unit(maths.level(camera.forward))
	local stick = camera.right * input.value("move_right") + ahead * input.value("move_forward")
	local is_dashing = dash(self, maths.unit(stick, ahead))
	set_jets(self, fly(self, dt) or is_dashing)
	mech:move_with(stick / math.max(1, vector.magnitude(stick)) * mech.character.speed)
	animate(self, ahead, is_dashing or not mech.grounded, dt)
end

function damage(self: Mech, amount: number)
	local mech = self.entity
	if game.outcome or amount < 0.5 then
		return
	end
	mech:play_sound("hurt")
	broadcast("hurt", amount)
	if mech.hitpoints.value <= 0 then
		for _, each in { mech, self.torso, part(self.torso, "arms") } do
			each:play("Wreck", 0.2)
		end
		spawn("blast", mech.position + maths.UP * 3)
		broadcast("ended", "defeat")
	end
end

function event(self: Mech, name: string)
	if name == "repair" then
		self.entity.hitpoints.value = math.min(self.full_armour, self.entity.hitpoints.value + REPAIR)
		self.entity:play_sound("restore")
	end
end
