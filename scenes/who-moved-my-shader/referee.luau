--!strict
-- The rules. `game.damage` fills from 0 to 1, and then one more effect is `game.lost`. A hit on the virus brings
-- one back. At the end, `game.outcome` is "victory" or "defeat".

local effects = require("./effects")
local maths = require("../kit/maths")
local profile = require("../kit/profile")
local ROUNDS = require("./rounds")

type Referee = { entity: Entity, virus: Entity, glitch: number, hits_left: number, hits_needed: number }

-- In its spot light, damage comes this many times as fast.
local SCAN_RATE = 3
local BITE, BUG_FIX, BUG_SECONDS = 0.45, 0.25, 6
-- Once this many effects are lost, the rest last longer, so that a game can be turned round.
local LAST_STAND, LAST_STAND_RATE = 4, 0.65
local LONGEST_STREAK, PAR_SECONDS = 5, 360

local function set_lost(self: Referee, count: number)
	local before, referee = game.lost, self.entity
	game.lost = count
	effects.lose_first(count)
	local decay = count / #effects.ALL
	referee:fade_sound("bossa", 1 - decay, 0.3)
	referee:fade_sound("bossa_crushed", 0.6 * decay, 0.3)
	if count > before then
		self.glitch = 1
		referee:play_sound("loss")
		broadcast("lost", effects.ALL[count].name)
	elseif count < before then
		referee:play_sound("restore")
		broadcast("restored", effects.ALL[before].name)
	end
end

local function award(points: number)
	game.score += points
	broadcast("points", points)
end

local function finish_game(self: Referee, outcome: string)
	local referee, kept = self.entity, #effects.ALL - game.lost
	local lines = `Hits {game.hits} of {self.hits_needed}\nTime {maths.clock(time.now())}`
	if outcome == "victory" then
		game.score += 500 * kept + 10 * math.max(0, math.floor(PAR_SECONDS - time.now()))
		lines = `Effects kept {kept} of {#effects.ALL}\nTime {maths.clock(time.now())}`
		set_lost(self, 0)
	end
	game.outcome = outcome
	local screen = find(outcome) :: Entity
	screen:send("show", `{lines}\nScore {game.score}\n{profile.submit(game.score)}`)
	referee:stop_sound("bossa")
	referee:stop_sound("bossa_crushed")
	referee:stop_timer("bug")
	broadcast("ended", outcome)
end

local function begin_round(self: Referee, number: number)
	game.round, game.damage, self.hits_left = number, 0, ROUNDS[number].hits
	set_lost(self, math.max(game.lost - 1, ROUNDS[number].stolen))
	broadcast("round", number)
	for _ = 1, ROUNDS[number].forks do
		spawn("fork")
	end
end

local function take_hit(self: Referee, distance: number)
	game.hits, self.hits_left = game.hits + 1, self.hits_left - 1
	game.streak = math.min(LONGEST_STREAK, game.streak + 1)
	award((100 + 5 * math.floor(distance)) * game.streak)
	if game.hits == self.hits_needed then
		finish_game(self, "victory")
	elseif self.hits_left == 0 then
		begin_round(self, game.round + 1)
	elseif game.lost > 0 then
		set_lost(self, game.lost - 1)
	else
		game.damage = 0
	end
end

function start(self: Referee)
	game.outcome, game.score, game.streak, game.hits, game.lost = nil, 0, 0, 0, 0
	self.virus, self.glitch, self.hits_needed = find("virus") :: Entity, 0, 0
	for _, round in ROUNDS do
		self.hits_needed += round.hits
	end
	begin_round(self, 1)
	self.entity:start_timer("bug", BUG_SECONDS, true)
end

function tick(self: Referee, dt: number)
	local is_scanned = not game.outcome and self.virus.data.is_scanning
	self.entity:set_parameter("scanned", if is_scanned then 1 else 0)
	local least = if game.outcome == "defeat" then 1 elseif is_scanned then 0.3 else 0
	local glitch = math.max(least, self.glitch - 1.6 * dt)
	if glitch > 0 or self.glitch > 0 then
		local pass = config("post_processing", "shader_pass")
		self.glitch, pass.amount, pass.enabled = glitch, glitch, glitch > 0
	end
	if game.outcome then
		return
	end
	local rate = (if is_scanned then SCAN_RATE else 1) * (if game.lost >= LAST_STAND then LAST_STAND_RATE else 1)
	game.damage += rate * dt / ROUNDS[game.round].seconds
	if game.damage >= 1 and game.lost == #effects.ALL then
		finish_game(self, "defeat")
	elseif game.damage >= 1 then
		game.damage -= 1
		set_lost(self, game.lost + 1)
	end
end

function timer(self: Referee)
	if #find_tagged("bug") < ROUNDS[game.round].bugs then
		spawn("bug", self.virus.position + maths.UP * 0.3)
	end
end

function event(self: Referee, name: string, data: any)
	if game.outcome then
		return
	elseif name == "virus_hit" then
		take_hit(self, data)
	elseif name == "missed" or name == "fork_hit" then
		game.streak = 0
	elseif name == "bug_fixed" then
		game.damage = math.max(0, game.damage - BUG_FIX)
		award(50)
	elseif name == "bitten" then
		game.damage, self.glitch = game.damage + BITE, 0.7
		self.entity:play_sound("bite")
	end
end
