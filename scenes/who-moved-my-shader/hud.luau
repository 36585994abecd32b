--!strict
-- Lists the effects, keeps the score, and points the way to a virus that has stayed out of sight.

local effects = require("./effects")
local maths = require("../kit/maths")
local part = require("../kit/part")
local ROUNDS = require("./rounds")
local widgets = require("../kit/widgets")

type Hud = { entity: Entity, player: Entity, virus: Entity, referee: Entity, unseen_for: number }

local GOOD, BAD, PLAIN = vector.create(0.5, 1, 0.55), vector.create(1, 0.4, 0.35), vector.one
local PATIENCE, ARROW_DISTANCE = 2, 110

function start(self: Hud)
	self.player, self.virus = find("player") :: Entity, find("virus") :: Entity
	self.referee, self.unseen_for = find("referee") :: Entity, 0
end

-- The row under the effects is the device itself.
local function list_effects(hud: Entity)
	for index = 1, #effects.ALL + 1 do
		local is_lost, text = index <= game.lost, part(hud, `effect_{index - 1}`).text
		local name = if effects.ALL[index] then effects.ALL[index].name else "device"
		text.text = string.format("%-12s%7s", name, if is_lost then "missing" else "ok")
		text.color = if is_lost then BAD elseif index == game.lost + 1 then PLAIN else GOOD
	end
	part(hud, "doom"):teleport(vector.create(20, -27 - 26 * game.lost, 0))
end

local function point_the_way(self: Hud, dt: number)
	local player, arrow = self.player, part(self.entity, "arrow")
	local way = maths.level(self.virus.position - player.position)
	local bearing = math.atan2(vector.dot(way, player.right), vector.dot(way, maths.unit(maths.level(player.forward))))
	self.unseen_for = if self.virus.data.is_seen and math.abs(bearing) < 0.8 then 0 else self.unseen_for + dt
	arrow.visible = self.unseen_for > PATIENCE or self.virus.data.is_scanning == true
	arrow:teleport(vector.create(math.sin(bearing), math.cos(bearing), 0) * ARROW_DISTANCE)
	arrow.rotation = vector.create(0, 0, -math.deg(bearing))
end

function tick(self: Hud, dt: number)
	local hud = self.entity
	hud.visible = not game.outcome and not time.is_paused()
	if not hud.visible then
		return
	end
	part(hud, "doom").scale = vector.create(math.clamp(game.damage, 0.001, 1), 1, 1)
	widgets.fill(part(hud, "virus"), 1 - game.hits / self.referee.data.hits_needed)
	part(hud, "score").text.text = tostring(game.score)
	part(hud, "streak").text.text = if game.streak > 1 then `streak ×{game.streak}` else ""
	part(hud, "sight").sprite.alpha = if self.player.data.is_loaded then 1 else 0.3
	part(hud, "flash").panel.alpha = if self.virus.data.is_scanning then 0.12 else 0
	point_the_way(self, dt)
	for _, name in { "news", "points", "hint", "controls" } do
		widgets.fade(part(hud, name))
	end
end

local function report(hud: Entity, words: string, color: vector)
	widgets.announce(part(hud, "news"), words, 2.8)
	part(hud, "news").text.color = color
end

function event(self: Hud, name: string, data: any)
	local hud = self.entity
	if name == "lost" then
		report(hud, `error: cannot find \`{data}\` in this scene`, BAD)
	elseif name == "restored" then
		report(hud, `Compiled {data}`, GOOD)
	elseif name == "fork_hit" then
		report(hud, "warning: that was only a fork", vector.create(1, 0.85, 0.3))
	elseif name == "points" then
		widgets.announce(part(hud, "points"), `+{data}`, 1)
	elseif name == "round" then
		part(hud, "round").text.text = `VIRUS · {ROUNDS[data].name} ({data}/{#ROUNDS})`
		widgets.announce(part(hud, "hint"), ROUNDS[data].hint, 9)
	end
	if name == "lost" or name == "restored" or name == "round" then
		list_effects(hud)
	end
end
