// Listens to what UnitAI and UnitMotion tell each other. Every call goes on unchanged.
{
	const { AbleToMove, StopMoving, OnMotionUpdate } = UnitAI.prototype;

	// UnitMotion does not say what it was asked for, and its prototype is read-only. But each query returns a new
	// object, which UnitAI passes to AbleToMove just before it asks for a move. So that one object can be tapped.
	const tap = (cmpUnitMotion, method, listener) => {
		const original = cmpUnitMotion[method];
		Object.defineProperty(cmpUnitMotion, method, {
			"configurable": true,
			"value": (...args) => {
				const isAccepted = original.apply(cmpUnitMotion, args);
				if (isAccepted)
					Pathviz.watch(match => listener(match.units, ...args));
				return isAccepted;
			}
		});
	};

	UnitAI.prototype.AbleToMove = function(cmpUnitMotion)
	{
		// UnitMotionFlying is a script, whose properties are part of the game's state.
		if (cmpUnitMotion && !(cmpUnitMotion instanceof UnitMotionFlying))
		{
			tap(cmpUnitMotion, "MoveToPointRange",
				(units, x, z, min, max) => units.onRequest(this.entity, { x, z, max }));
			tap(cmpUnitMotion, "MoveToTargetRange",
				(units, target, min, max) => units.onRequest(this.entity, { target, max }));
		}
		return AbleToMove.apply(this, arguments);
	};

	UnitAI.prototype.StopMoving = function()
	{
		Pathviz.watch(match => match.units.onRequest(this.entity, undefined));
		return StopMoving.apply(this, arguments);
	};

	UnitAI.prototype.OnMotionUpdate = function(msg)
	{
		Pathviz.watch(match => match.units.onMotionUpdate(this.entity, msg));
		return OnMotionUpdate.apply(this, arguments);
	};
}
