--!strict
-- A button that sounds, and may step through the values of an option.

local profile = require("./profile")

type Choice = { entity: Entity, setting: string }

parameters = { setting = "" }

local DEGREES_PER_PIXEL = 0.15

type Setting = { title: string, values: { string }, apply: (number) -> () }

local function set_look_speed(choice: number)
	local camera = render.camera()
	local controls: any = camera and (camera.first_person or camera.orbit_camera)
	if controls then
		controls.sensitivity = DEGREES_PER_PIXEL * ({ 1, 1.5, 2.2, 0.4, 0.65 })[choice]
	end
end

local function set_inverted(choice: number)
	input.bind("look_up", if choice == 2 then { "-drag_y" } else nil)
	input.bind("turn_up", if choice == 2 then { "-pad_right_y", "arrow_down", "-arrow_up" } else nil)
end

local function set_music(choice: number)
	config("audio", "bus", "music").volume = ({ 0.5, 0.2, 0 })[choice]
end

local function set_edges(choice: number)
	config("render").msaa = choice == 1
end

-- The first value of each is its default.
local SETTINGS: { [string]: Setting } = {
	look = { title = "Look speed", values = { "3", "4", "5", "1", "2" }, apply = set_look_speed },
	invert = { title = "Invert look", values = { "no", "yes" }, apply = set_inverted },
	music = { title = "Music", values = { "on", "quiet", "off" }, apply = set_music },
	edges = { title = "Edges", values = { "smooth", "fast" }, apply = set_edges },
}

function start(self: Choice)
	local setting = SETTINGS[self.setting]
	if setting then
		local choice = profile.get()[self.setting] or 1
		self.entity.text.text = `{setting.title}: {setting.values[choice]}`
		setting.apply(choice)
	end
end

function focus(self: Choice)
	self.entity:play_sound("focus")
end

function press(self: Choice)
	self.entity:play_sound("press")
	local setting = SETTINGS[self.setting]
	if setting then
		profile.set(self.setting, (profile.get()[self.setting] or 1) % #setting.values + 1)
		start(self)
	end
end
