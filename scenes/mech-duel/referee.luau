--!strict
-- Runs the music and the clock, and ends the duel. `game.outcome` is then "victory" or "defeat".

local maths = require("../kit/maths")
local profile = require("../kit/profile")

type Referee = { entity: Entity, began: number?, harm: number }

local PAR_SECONDS = 300

function start(self: Referee)
	game.outcome, game.score, self.harm = nil, nil, 0
end

local function report(self: Referee): string
	local seconds = time.now() - (self.began or 0)
	if game.outcome == "defeat" then
		local watcher = find("watcher") :: Entity
		local left = math.ceil(100 * watcher.data.health / watcher.data.full_health)
		return `The Watcher had {left}% left\nTime {maths.clock(seconds)}`
	end
	local harm = math.round(self.harm)
	game.score = 5000 + 20 * math.max(0, math.floor(PAR_SECONDS - seconds)) + 20 * math.max(0, 200 - harm)
	return `Time {maths.clock(seconds)}\nDamage taken {harm}\nScore {game.score}\n{profile.submit(game.score)}`
end

function event(self: Referee, name: string, data: any)
	local referee = self.entity
	if name == "mode" and data == "guarded" and not self.began then
		self.began = time.now()
		referee:stop_sound("calm")
		referee:play_sound("battle")
	elseif name == "attack" then
		referee:play_sound("warning")
	elseif name == "hurt" then
		self.harm += data
	elseif name == "ended" and not game.outcome then
		game.outcome = data
		local screen = find(data) :: Entity
		screen:send("show", report(self))
		for _, each in find_tagged("of_the_fight") do
			each:destroy()
		end
		referee:stop_sound("battle")
	end
end
