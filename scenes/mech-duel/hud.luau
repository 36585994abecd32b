--!strict
-- Shows the state of the duel, and explains each attack the first time that it comes.

local part = require("../kit/part")
local widgets = require("../kit/widgets")

type Hud = { entity: Entity, mech: Entity, arms: Entity, watcher: Entity, explained: { [string]: boolean } }

local ORDERS: { [string]: string } = {
	asleep = "Shoot a violet seal to wake it",
	guarded = "Break the seals",
	open = "The shield is down: shoot the eye!",
	reeling = "A ring is broken. Pick up the repair kit",
}
local HINTS: { [string]: string } = {
	rain = "Rain: step out of the line",
	cage = "Cage: stand still in the middle",
	orbs = "Orbs: shoot them, or dash past",
	wave = "Wave: fly over it",
}

function start(self: Hud)
	self.mech, self.arms = find("mech") :: Entity, find("mech/torso/arms") :: Entity
	self.watcher, self.explained = find("watcher") :: Entity, {}
end

-- From the middle of the window.
local function on_screen(point: vector): vector?
	local place = render.project(point)
	return if place then (place - render.size() / 2) * vector.create(1, 1, 0) else nil
end

local function show_lock(hud: Entity, target: Entity?)
	local place = if target and target.exists then on_screen(target.position) else nil
	local lock, health = part(hud, "lock"), part(hud, "lock_health")
	lock.visible, health.visible = place ~= nil, false
	if target and place then
		lock:teleport(place)
		if target:has_tag("seal") then
			health.visible = true
			health:teleport(place - vector.create(0, 44, 0))
			widgets.fill(health, target.hitpoints.value / target.data.full_health)
		end
	end
end

local function point_at_seals(hud: Entity)
	local seals = find_tagged("seal")
	for index = 1, 3 do
		local pointer = part(hud, `pointer_{index - 1}`)
		local place = if seals[index] then on_screen(seals[index].position + vector.create(0, 4.2, 0)) else nil
		pointer.visible = place ~= nil
		if place then
			pointer:teleport(place)
		end
	end
end

function tick(self: Hud, dt: number)
	local hud, mech = self.entity, self.mech
	hud.visible = not game.outcome and not time.is_paused()
	if not hud.visible then
		return
	end
	widgets.fill(part(hud, "armour"), mech.hitpoints.value / mech.data.full_armour)
	widgets.fill(part(hud, "fuel"), mech.data.fuel)
	widgets.fill(part(hud, "missiles"), self.arms.data.charge)
	widgets.fill(part(hud, "watcher"), self.watcher.data.health / self.watcher.data.full_health)
	part(hud, "missiles_name").text.text = if self.arms.data.charge == 1 then "MISSILES READY" else "MISSILES"
	point_at_seals(hud)
	show_lock(hud, self.arms.data.target)
	widgets.fade(part(hud, "order"))
	widgets.fade(part(hud, "hint"))
	local flash = part(hud, "flash").panel
	flash.alpha = math.max(0, flash.alpha - dt)
end

function event(self: Hud, name: string, data: any)
	local hud = self.entity
	if name == "mode" and ORDERS[data] then
		widgets.announce(part(hud, "order"), ORDERS[data], 1e4)
		part(hud, "controls").visible = data == "asleep"
	elseif name == "attack" and not self.explained[data] then
		self.explained[data] = true
		widgets.announce(part(hud, "hint"), HINTS[data], 3.2)
	elseif name == "hurt" then
		part(hud, "flash").panel.alpha = 0.3
	end
end
