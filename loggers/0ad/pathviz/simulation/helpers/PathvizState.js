/** Reports one unit's state. Its `why` is UnitAI's state, and then what UnitMotion has said, in the game's own words. */
class PathvizState
{
	constructor(entity)
	{
		this.entity = entity;
		this.aiState = undefined;
		this.obstruction = undefined; // "obstructed" or "veryObstructed", until the unit moves again
		this.ending = undefined; // "likelyFailure" or "cancelled", for as long as UnitAI stays in the state that followed
		this.reported = {};
	}

	/** `endedRequest` is the request whose goal the unit has lost in this turn, if any. */
	report(events, { aiState, isMoving, hasMoved, hasGoal, endedRequest, motionUpdate })
	{
		if (motionUpdate == "obstructed" || motionUpdate == "veryObstructed")
			this.obstruction = motionUpdate;
		else if (hasMoved)
			this.obstruction = undefined;
		if (!isMoving)
			this.obstruction = undefined;

		const isIdle = !isMoving && (!aiState || aiState.endsWith("IDLE"));
		if (endedRequest)
			this.ending = isMoving || isIdle ? PathvizState.endingOf(endedRequest, motionUpdate) : undefined;
		else if (hasGoal || aiState != this.aiState)
			this.ending = undefined;
		this.aiState = aiState;

		let state = isMoving ? "moving" : "working";
		if (isIdle)
			state = this.ending == "likelyFailure" ? "failed" : "idle";
		const word = this.ending || motionUpdate == "likelyFailure" && motionUpdate;
		const why = [aiState, this.obstruction, word].filter(Boolean).join(", ");
		if (state != this.reported.state || why != this.reported.why)
			events.push(this.reported = { "e": "state", "id": this.entity, state, why });
	}

	/** Without "cancelled", pathviz would say that a unit gave up where a player or UnitAI called its move off. */
	static endingOf({ target }, motionUpdate)
	{
		if (motionUpdate == "likelySuccess")
			return undefined;
		// UnitMotion also says "likelyFailure" when the target has died, or has been used up.
		const isTargetGone = target !== undefined && !Engine.QueryInterface(target, IID_Position)?.IsInWorld();
		return motionUpdate == "likelyFailure" && !isTargetGone ? motionUpdate : "cancelled";
	}
}

Engine.RegisterGlobal("PathvizState", PathvizState);
