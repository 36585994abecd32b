--!strict
-- A child that must be there.

return function(entity: Entity, name: string): Entity
	return entity:child(name) or error(`{entity.name} has no child {name}`, 2)
end
