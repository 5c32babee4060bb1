/** Reports one unit's position, settings, order, state and path, each when it changes. */
class PathvizUnit
{
	constructor(entity, player)
	{
		this.entity = entity;
		this.player = player;
		this.path = new PathvizPath(entity);
		this.state = new PathvizState(entity);
		this.row = [];
		this.reported = {}; // by the event's name: the last one, as JSON
		this.speed = undefined;
		this.request = undefined;
		this.hasGoal = false;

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

		const hasMoved = before[1] != this.row[1] || before[2] != this.row[2];
		const request = isMoving ? slot || all.requests.get(this.entity) : undefined;
		let endedRequest;
		if (request !== this.request)
		{
			const goal = slot ? this.goalInFormation(slot) : this.goalOf(request, all.units);
			endedRequest = this.hasGoal && !goal ? this.request : undefined;
			[this.request, this.hasGoal] = [request, !!goal];
			if (this.reportIfNew(events, { "e": "order", "id": this.entity, ...goal || { "goal": null } }))
				this.path.clear(events);
		}
		this.state.report(events, { aiState, isMoving, hasMoved, endedRequest, "hasGoal": this.hasGoal, "motionUpdate": all.motionUpdates.get(this.entity) });

		if (isMoving && !this.flies && this.speed > 0)
			this.path.report(events, cmpUnitMotion, at, hasMoved);
		else
			this.path.clear(events);
	}

	/** The engine keeps a unit's velocity as a speed and an angle, which goes from z towards x. */
	reportRow(rows, at, angle, speed)
	{
		const velocity = speed ? [speed * Math.sin(angle), speed * Math.cos(angle)] : [0, 0];
		const facing = Math.PI / 2 - angle, wholeTurns = Math.round(facing / (2 * Math.PI));
		const row = [this.entity, at.x, at.y, facing - 2 * Math.PI * wholeTurns, ...velocity].map(Pathviz.rounded);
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
	 * distance to its nearest side, and a unit within the range has surely arrived. pathviz also counts one beside a building.
	 */
	goalOf(request, units)
	{
		if (!request || request.max < 0)
			return undefined;
		const range = request.max + PathvizUnit.halfWidthOf(this.entity), { target } = request;
		if (target === undefined)
			return { "goal": [request.x, request.z].map(Pathviz.rounded), "range": Pathviz.rounded(range) };

		const fullRange = Pathviz.rounded(range + PathvizUnit.halfWidthOf(target));
		if (units.has(target))
			return { target, "range": fullRange };
		const cmpPosition = Engine.QueryInterface(target, IID_Position);
		if (!cmpPosition?.IsInWorld())
			return undefined;
		const { x, y } = cmpPosition.GetPosition2D();
		return { "goal": [x, y].map(Pathviz.rounded), "range": fullRange };
	}

	/** Returns the distance from an entity's centre to its nearest side. */
	static halfWidthOf(entity)
	{
		const cmpObstruction = Engine.QueryInterface(entity, IID_Obstruction);
		if (!cmpObstruction)
			return 0;
		const { Static, Obstructions } = Pathviz.templateOf(entity).Obstruction;
		const shapes = Static ? [Static] : Object.values(Obstructions || {});
		return shapes.length ? Math.min(...shapes.flatMap(shape => [+shape["@width"], +shape["@depth"]])) / 2 : cmpObstruction.GetSize();
	}

	/** A member's goal moves with its formation, so it is told to keep as near to that as its place is. */
	goalInFormation({ target, x, z })
	{
		return { target, "range": Pathviz.rounded(Math.sqrt(x * x + z * z)) };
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
