--!strict
-- Whether an action is held, and was pressed in the game: the click that closes a menu must not also fire.

return function(action: string, was_pulled: boolean): boolean
	return input.pressed(action) or was_pulled and input.held(action)
end
