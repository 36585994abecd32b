--!strict
-- The boss. In each round, three seals on its outermost ring hold up its shield. Once they are gone its eye
-- is open for a while, and a quarter of its health costs it that ring.

local attacks = require("./attacks")
local maths = require("../kit/maths")
local part = require("../kit/part")

type Mode = "asleep" | "guarded" | "open" | "reeling" | "dying"
type Watcher = {
	entity: Entity,
	eye: Entity,
	shield: Entity,
	mech: Entity,
	mode: Mode,
	round: number,
	deck: { string },
	health: number,
	full_health: number,
}

type Round = { gap: number, attacks: { string } }

-- It goes through a round's attacks in a random order, `gap` seconds apart.
local ROUNDS: { Round } = {
	{ gap = 3.75, attacks = { "rain", "cage" } },
	{ gap = 3.3, attacks = { "rain", "cage", "orbs" } },
	{ gap = 2.8, attacks = { "rain", "cage", "orbs", "wave" } },
	{ gap = 2.1, attacks = { "rain", "rain", "cage", "cage", "orbs", "wave" } },
}
local OPEN_SECONDS, REELING_SECONDS = 12, 4
local FOE = 4

local function ring(self: Watcher): Entity
	return part(self.entity, `ring_{self.round - 1}`)
end

local function set_mode(self: Watcher, mode: Mode)
	local is_open = mode == "open"
	self.mode = mode
	self.shield.visible = not is_open and mode ~= "dying"
	self.shield.collider.is_mask = if is_open then 0 else FOE
	self.eye:play(if mode == "guarded" then "Glare" elseif is_open or mode == "dying" then "Stare" else "Asleep")
	self.eye.shader.rage = if is_open then 1 else 0
	if is_open then
		self.eye:add("tags", { names = { "target" } })
	else
		self.eye:remove("tags")
	end
	broadcast("mode", mode)
end

local function grow_seals(self: Watcher, count: number)
	for index = 1, count do
		local seal = spawn("seal")
		seal.data.ring, seal.data.angle = ring(self), index * 360 / count
	end
end

local function guard(self: Watcher)
	set_mode(self, "guarded")
	self.entity:play_sound("roar")
	self.entity:start_timer("attack", 1.5)
end

local function attack(self: Watcher)
	local round = ROUNDS[self.round]
	if #self.deck == 0 then
		self.deck = table.clone(round.attacks)
	end
	local name = table.remove(self.deck, math.random(#self.deck)) :: string
	attacks[name](self.eye, self.mech)
	broadcast("attack", name)
	self.entity:start_timer("attack", round.gap)
end

local function lose_ring(self: Watcher)
	local watcher, lost = self.entity, ring(self)
	for degrees = 0, 359, 20 do
		local out = lost.forward * math.cos(math.rad(degrees)) + lost.right * math.sin(math.rad(degrees))
		spawn("shard", watcher.position + out * 10 * lost.scale.x, out).velocity = out * 9 + maths.scatter(4)
	end
	lost:destroy()
	spawn("shatter", watcher.position)
	broadcast("quake", 1)
	watcher:stop_timer("attack")
	watcher:stop_timer("close")
	if self.round == #ROUNDS then
		set_mode(self, "dying")
		watcher:start_timer("burn", 0.16, true)
		watcher:start_timer("burst", 2.4)
		broadcast("ended", "victory")
	else
		self.round, self.deck = self.round + 1, {}
		broadcast("ring_lost")
		set_mode(self, "reeling")
		watcher:start_timer("recover", REELING_SECONDS)
		local bearing = math.deg(math.atan2(self.mech.position.x, self.mech.position.z))
		spawn("repair", maths.compass(bearing + maths.between(-25, 25)) * 29 + maths.UP * 2.6)
	end
end

function start(self: Watcher)
	local watcher = self.entity
	self.eye, self.shield, self.mech = part(watcher, "eye"), part(watcher, "shield"), find("mech") :: Entity
	self.round, self.deck = 1, {}
	self.health, self.full_health = self.eye.hitpoints.value, self.eye.hitpoints.value
	grow_seals(self, 3)
	set_mode(self, "asleep")
end

function tick(self: Watcher, dt: number)
	local eye = self.eye
	if self.mode ~= "asleep" then
		local tremor = if self.mode == "dying" then maths.scatter(20) else vector.zero
		eye.forward = maths.turn(eye.forward, self.mech.position + maths.UP * 4 - eye.position + tremor, 80 * dt)
	end
	for _, each in { eye, self.shield } do
		if each.shader.flash > 0 then
			each.shader.flash = math.max(0, each.shader.flash - 6 * dt)
		end
	end
end

function timer(self: Watcher, name: string)
	local watcher = self.entity
	if name == "attack" then
		attack(self)
	elseif name == "close" or name == "recover" then
		grow_seals(self, if name == "close" then 2 else 3)
		guard(self)
	elseif name == "burn" then
		spawn("blast", watcher.position + maths.scatter(5))
	elseif name == "burst" then
		spawn("shatter", watcher.position)
		broadcast("quake", 1.5)
		watcher:destroy()
	end
end

function damage(self: Watcher)
	-- Shots that were already inside the shield when it came up do nothing.
	if self.mode == "open" and not game.outcome then
		local least = self.full_health * (1 - self.round / #ROUNDS)
		self.health = math.max(self.eye.hitpoints.value, least)
		self.eye.shader.flash = 0.3
		if self.health == least then
			lose_ring(self)
		end
	end
	self.eye.hitpoints.value = self.health
end

function event(self: Watcher, name: string, data: any)
	if name == "ended" and data == "defeat" then
		for _, running in { "attack", "close", "recover" } do
			self.entity:stop_timer(running)
		end
	elseif game.outcome then
		return
	elseif name == "deflected" then
		self.shield.shader.flash = 1
	elseif name == "seal_struck" and self.mode == "asleep" then
		guard(self)
	elseif name == "seal_struck" and self.mode == "guarded" and #find_tagged("seal") == 0 then
		set_mode(self, "open")
		broadcast("quake", 0.4)
		self.entity:start_timer("close", OPEN_SECONDS)
	end
end
