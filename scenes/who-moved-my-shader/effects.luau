--!strict
-- The effects, in the order in which they are lost.

local LANTERN_GLOW = vector.create(5, 2.4, 0.6)

local effects = {}

effects.ALL = {
	{ name = "shadows", switch = "shadows" },
	{ name = "reflections", switch = "reflections" },
	{ name = "lights", switch = "point_lights" },
	{ name = "textures", switch = "textures" },
	{ name = "water", switch = "water" },
	{ name = "sun", switch = "dir_lights" },
} :: { { name: string, switch: Effect } }

function effects.lose_first(count: number)
	local has = {}
	for index, effect in effects.ALL do
		has[effect.name] = index > count
		render.switch(effect.switch, index > count)
	end
	for _, lantern in find_tagged("lantern") do
		lantern:get("material", "glass").emissive = if has.lights then LANTERN_GLOW else vector.zero
	end
	local spout = find("fountain/spout") :: Entity
	spout.visible = has.water
	spout:fade_sound("trickle", if has.water then 0.25 else 0, 0.2)
end

return effects
