/** Reports one unit's position, settings, order, state and path, each when it changes. */
class PathvizUnit
{
	constructor(entity, player)
	{
		this.entity = entity;
		this.player = player;
		this.path = new PathvizPath(entity);
		this.row = [];
		this.reported = {}; // by the event's name: the last one, as JSON
		this.speed = undefined;
		this.request = undefined;
		this.goal = undefined;
		this.state = undefined;
		this.why = undefined;
		this.hasFailed = false;

		const template = Pathviz.templateOf(entity);
		this.flies = !!template.UnitMotionFlying;
		this.template = template.UnitMotion || template.UnitMotionFlying;
	}

	spawnEvent(at)
	{
		const cmpUnitMotion = Engine.QueryInterface(this.entity, IID_UnitMotion);
		const passabilityClass = cmpUnitMotion.GetPassabilityClassName();
		const event = {
			"e": "spawn",
			"id": this.entity,
			"at": [at.x, at.y].map(Pathviz.rounded),
			"radius": this.clearance(cmpUnitMotion),
			"player": this.player,
			"team": Pathviz.teamOf(this.player),
			"type": Pathviz.typeOf(this.entity),
			// pathviz takes no wall to stop a domain that it does not know, such as a class that a mod has added.
			"domain": PathvizUnit.DOMAINS[passabilityClass] || passabilityClass
		};
		if (this.flies || Engine.QueryInterface(this.entity, IID_Formation)) // a formation has no body
			event.layer = null;
		else if (!Engine.QueryInterface(this.entity, IID_Obstruction)?.GetBlockMovementFlag(true))
			event.layer = `only ${this.entity}`; // walls stop it, but other units walk through it
		return event;
	}

	clearance(cmpUnitMotion)
	{
		return this.flies ? 1 : Pathviz.rounded(cmpUnitMotion.GetUnitClearance());
	}

	/** `all` is the PathvizUnits, which knows the requests and the other units. */
	report(events, rows, all)
	{
		const cmpUnitMotion = Engine.QueryInterface(this.entity, IID_UnitMotion);
		const cmpPosition = Engine.QueryInterface(this.entity, IID_Position);
		const cmpUnitAI = Engine.QueryInterface(this.entity, IID_UnitAI);
		const aiState = cmpUnitAI?.GetCurrentState() ?? "", isMoving = cmpUnitMotion.IsMoveRequested();
		const slot = isMoving && aiState == "FORMATIONMEMBER.WALKING" ? cmpUnitAI.order.data : undefined;

		const at = cmpPosition.GetPosition2D(), before = this.row;
		this.reportRow(rows, at, cmpPosition.GetRotation().y, cmpUnitMotion.GetCurrentSpeed());
		this.reportSettings(events, cmpUnitMotion, cmpPosition, !!slot, all.turn);

		const request = isMoving ? slot || all.requests.get(this.entity) : undefined, goalBefore = this.goal;
		if (request !== this.request)
		{
			this.request = request;
			this.goal = slot ? this.goalInFormation(slot) : this.goalOf(request, all.units);
			if (this.reportIfNew(events, { "e": "order", "id": this.entity, ...this.goal || { "goal": null } }))
				this.path.clear(events);
		}
		this.reportState(events, aiState, isMoving, all.motionUpdates.get(this.entity), !!goalBefore && !this.goal);

		if (isMoving && !this.flies && this.speed > 0)
			this.path.report(events, cmpUnitMotion, at, before[1] != this.row[1] || before[2] != this.row[2]);
		else
			this.path.clear(events);
	}

	/** The engine keeps a unit's velocity as a speed and an angle, which goes from z towards x. */
	reportRow(rows, at, angle, speed)
	{
		const velocity = speed ? [speed * Math.sin(angle), speed * Math.cos(angle)] : [0, 0];
		const row = [this.entity, at.x, at.y, Math.PI / 2 - angle, ...velocity].map(Pathviz.rounded);
		if (row.some((value, i) => value !== this.row[i]))
			rows.push(this.row = row);
	}

	reportSettings(events, cmpUnitMotion, cmpPosition, isInFormation, turn)
	{
		const turnsBetweenChecks = 25;
		const speed = this.flies ? +this.template.MaxSpeed :
			cmpUnitMotion.GetSpeed() * (isInFormation ? cmpUnitMotion.GetRunMultiplier() : 1); // it may run to keep up
		if (speed === this.speed && (turn + this.entity) % turnsBetweenChecks)
			return;
		this.speed = speed;
		this.reportIfNew(events, {
			"e": "settings",
			"id": this.entity,
			"Speed": Pathviz.rounded(speed),
			"PassabilityClass": cmpUnitMotion.GetPassabilityClassName(),
			...!this.flies && {
				"Clearance": this.clearance(cmpUnitMotion),
				"WalkSpeed": Pathviz.rounded(cmpUnitMotion.GetWalkSpeed()),
				"RunMultiplier": Pathviz.rounded(cmpUnitMotion.GetRunMultiplier()),
				"Acceleration": Pathviz.rounded(cmpUnitMotion.GetAcceleration()),
				"TurnRate": Pathviz.rounded(cmpPosition.GetTurnRate()),
				"InstantTurnAngle": +this.template.InstantTurnAngle,
				"DisablePushing": this.template.DisablePushing == "true"
			}
		});
	}

	/**
	 * Returns the keys of an order event, or undefined if the move has no goal: it may only be away from something.
	 * The game measures a range between two rectangles, and pathviz between two centres. So each rectangle adds the
	 * distance to its corners, which makes the range the farthest at which the unit can have arrived.
	 */
	goalOf(request, units)
	{
		if (!request || request.max < 0)
			return undefined;
		const range = request.max + PathvizUnit.reachOf(this.entity), { target } = request;
		if (target === undefined)
			return { "goal": [request.x, request.z].map(Pathviz.rounded), "range": Pathviz.rounded(range) };

		const fullRange = Pathviz.rounded(range + PathvizUnit.reachOf(target));
		if (units.has(target))
			return { target, "range": fullRange };
		const cmpPosition = Engine.QueryInterface(target, IID_Position);
		if (!cmpPosition?.IsInWorld())
			return undefined;
		const { x, y } = cmpPosition.GetPosition2D();
		return { "goal": [x, y].map(Pathviz.rounded), "range": fullRange };
	}

	/** Returns the distance from an entity's centre to its corners. A unit's size is half the side of a square. */
	static reachOf(entity)
	{
		const size = Engine.QueryInterface(entity, IID_Obstruction)?.GetSize() ?? 0;
		return size && "Unit" in Pathviz.templateOf(entity).Obstruction ? size * Math.SQRT2 : size;
	}

	/** A member's goal moves with its formation, so it is told to keep as near to that as its place is. */
	goalInFormation({ target, x, z })
	{
		return { target, "range": Pathviz.rounded(Math.sqrt(x * x + z * z)) };
	}

	reportState(events, aiState, isMoving, motionUpdate, hasGoalEnded)
	{
		const isIdle = !isMoving && (!aiState || aiState.endsWith("IDLE"));
		this.hasFailed = isIdle && (this.hasFailed || motionUpdate == "likelyFailure");
		let state = isIdle ? "idle" : "working", words = [aiState];
		if (isMoving)
			state = "moving";
		if (this.hasFailed)
			[state, words] = ["failed", [aiState, "likelyFailure"]];
		else if (motionUpdate != "likelySuccess")
			// Without "cancelled", pathviz would say that the unit gave up where a player or UnitAI called the move off.
			words.push(motionUpdate, isIdle && hasGoalEnded && "cancelled");

		const why = words.filter(Boolean).join(", ");
		if (state != this.state || why != this.why)
			events.push({ "e": "state", "id": this.entity, state, why });
		[this.state, this.why] = [state, why];
	}

	reportIfNew(events, event)
	{
		const text = JSON.stringify(event), isNew = text != this.reported[event.e];
		if (isNew)
			events.push(event);
		this.reported[event.e] = text;
		return isNew;
	}
}

PathvizUnit.DOMAINS = { "default": "land", "large": "land", "ship": "water", "ship-small": "water" };

Engine.RegisterGlobal("PathvizUnit", PathvizUnit);
