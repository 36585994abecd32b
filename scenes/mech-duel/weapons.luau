--!strict
-- Aims the torso and the arms, locks on to what is near the sight, and fires.

local maths = require("../kit/maths")
local trigger = require("../kit/trigger")

type Arms = {
	entity: Entity,
	torso: Entity,
	sight: Entity,
	target: Entity?,
	aim: vector,
	is_firing: boolean,
	side: number,
	next_shot: number,
	charge: number,
	queued: number,
}

local GROUND_AND_FOES = 5
local RANGE = 160
-- A target this many degrees from the sight is locked, which lets a stick keep up with a mouse.
local LOCK_ANGLE = 6.5
local CANNON_SECONDS, SALVO_SECONDS, SALVO_SIZE = 0.2, 9, 6

function start(self: Arms)
	self.side, self.next_shot, self.charge, self.queued = 1, 0, 1, 0
	self.aim, self.is_firing = self.entity.forward, false
	self.torso, self.sight = self.entity.parent :: Entity, find("hud/sight") :: Entity
end

-- Of those that a shot from `gun` can reach.
local function lock_on(eye: vector, way: vector, gun: vector): Entity?
	local best, least = nil, LOCK_ANGLE
	for _, target in find_tagged("target") do
		local angle = maths.angle(way, target.position - eye)
		local hit = angle < least and physics.raycast(gun, target.position - gun, RANGE, { mask = GROUND_AND_FOES })
		if hit and hit.entity == target then
			best, least = target, angle
		end
	end
	return best
end

local function launch(self: Arms, prefab: string, from: vector, way: vector)
	spawn(prefab, from, way).data.target = self.target
	self.side = -self.side
end

local function sound(arms: Entity, name: string)
	arms:get("sound", name).pitch = maths.between(0.92, 1.08)
	arms:play_sound(name)
end

function tick(self: Arms, dt: number)
	if game.outcome then
		return
	end
	local arms = self.entity
	local eye, way = render.ray(render.size() / 2 + self.sight.position)
	self.target = lock_on(eye, way, arms.position)
	-- The ray starts level with the mech, so that nothing behind that is aimed at.
	local first = eye + way * (vector.dot(arms.position - eye, way) + 6)
	local hit = physics.raycast(first, way, RANGE, { mask = GROUND_AND_FOES })
	local point = if self.target then self.target.position elseif hit then hit.point else eye + way * RANGE
	self.aim = maths.turn(self.aim, point - arms.position, 400 * dt)
	self.torso.forward = maths.level(self.aim) + maths.UP * self.aim.y * 0.3
	arms.forward = self.aim

	self.is_firing = trigger("fire", self.is_firing)
	if self.is_firing and time.now() >= self.next_shot then
		self.next_shot = time.now() + CANNON_SECONDS - dt / 2
		local muzzle = arms.position + arms.right * 1.42 * self.side - arms.up * 0.94 + arms.forward * 2.5
		arms:play(if self.side > 0 then "FireRight" else "FireLeft")
		launch(self, "shot", muzzle, point - muzzle)
		sound(arms, "cannon")
	end

	self.charge = math.min(1, self.charge + dt / SALVO_SECONDS)
	if input.held("missiles") and self.charge == 1 then
		self.charge, self.queued = 0, SALVO_SIZE
		arms:start_timer("salvo", 0.07, true)
	end
end

function timer(self: Arms)
	local arms = self.entity
	local fan = arms.right * (self.queued % 2 * 2 - 1) * maths.between(0.35, 0.8) + arms.up * maths.between(0.1, 0.6)
	launch(self, "missile", arms.position + arms.up, arms.forward + fan * (if self.target then 1 else 0.1))
	sound(arms, "missile")
	self.queued -= 1
	if self.queued == 0 then
		arms:stop_timer("salvo")
	end
end
