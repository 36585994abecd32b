--!strict
-- Moves the parts of a heads-up display.

local part = require("./part")

local widgets = {}

function widgets.fill(bar: Entity, share: number)
	local fill = part(bar, "fill")
	fill.visible = share > 0
	fill.scale = vector.create(math.clamp(share, 0.001, 1), 1, 1)
end

-- Shows a line, which fades once `seconds` are nearly over.
function widgets.announce(label: Entity, words: string, seconds: number)
	label.text.text = words
	label.timer.time = -seconds
end

function widgets.fade(label: Entity)
	label.text.alpha = math.clamp(-2 * label.timer.time, 0, 1)
end

return widgets
