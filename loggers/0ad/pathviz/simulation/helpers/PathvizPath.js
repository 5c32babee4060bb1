/**
 * Reports one unit's path, which UnitMotion does not show to scripts.
 *
 * EstimateFuturePosition(seconds) walks a copy of the path, so each answer is a point on it. Halving the time between two
 * answers, wherever the one between them is off the straight line, finds the corners. The walk stops at whatever is in
 * the way now, so the rest of the path is found later. A unit that goes straight at a near goal keeps no path.
 */
class PathvizPath
{
	constructor(entity)
	{
		this.entity = entity;
		this.waypoints = [];
		this.index = 0; // of the waypoint that the unit is heading for
	}

	/** Finds the path again only if the unit is about to leave the one that is known. */
	report(events, cmpUnitMotion, at, hasMoved)
	{
		const { TOLERANCE, LOOK_AHEAD } = PathvizPath;
		const positionIn = seconds => cmpUnitMotion.EstimateFuturePosition(seconds);
		const soon = LOOK_AHEAD.reduce((found, seconds) => found.distanceTo(at) > TOLERANCE ? found : positionIn(seconds), at);
		if (soon.distanceTo(at) <= TOLERANCE)
		{
			// If it has not moved either, something is in its way, and the path may well be the same.
			if (hasMoved)
				this.clear(events);
			return;
		}

		let index = this.indexAhead(at, soon);
		if (index < 0)
		{
			this.waypoints = PathvizPath.corners(positionIn, at, soon);
			const waypoints = this.waypoints.map(({ x, y }) => [x, y].map(Pathviz.rounded));
			events.push({ "e": "path", "id": this.entity, waypoints });
			[this.index, index] = [0, 1];
		}
		if (index != this.index)
			events.push({ "e": "waypoint", "id": this.entity, index });
		this.index = index;
	}

	clear(events)
	{
		if (this.waypoints.length)
			events.push({ "e": "path", "id": this.entity, "waypoints": [] });
		this.waypoints = [];
	}

	/** Returns the index of the waypoint that leads a unit from `at` through `soon`, or -1. */
	indexAhead(at, soon)
	{
		const points = this.waypoints, isOn = (start, end) => PathvizPath.isBetween(soon, start, end, 2 * PathvizPath.TOLERANCE);
		for (let i = this.index; i < points.length; ++i)
		{
			if (isOn(at, points[i]))
				return i;
			const isTurning = i + 1 < points.length && isOn(points[i], points[i + 1]) && !isOn(at, points[i + 1]);
			if (isTurning && at.distanceTo(points[i]) <= at.distanceTo(soon))
				return i;
		}
		return -1;
	}

	/** Returns the start, the corners and the end of the path. */
	static corners(positionIn, start, soon)
	{
		const { TOLERANCE, SHORTEST_TIME, TIMES } = PathvizPath;
		const points = [start];
		const isSame = (one, other) => one.distanceTo(other) <= TOLERANCE / 10;
		const addBetween = (early, from, late, to) => {
			if (late - early > SHORTEST_TIME && !isSame(from, to))
			{
				const time = (early + late) / 2, middle = positionIn(time);
				// A middle that is near an end says little: the unit may stand there for half of the time.
				const isInside = Math.min(middle.distanceTo(from), middle.distanceTo(to)) > from.distanceTo(to) / 4;
				if (!isInside || !PathvizPath.isBetween(middle, from, to, TOLERANCE / 10))
				{
					addBetween(early, from, time, middle);
					addBetween(time, middle, late, to);
					return;
				}
			}
			points.push(to);
		};
		for (let i = 1; i < TIMES.length; ++i)
			addBetween(TIMES[i - 1], points[points.length - 1], TIMES[i], positionIn(TIMES[i]));

		// A walk that meets something in its way answers with the corner before it, and the path does not go back there.
		const corners = PathvizPath.simplified(points), [third, second, last] = corners.slice(-3);
		if (last && PathvizPath.isBetween(last, third, second, 2 * TOLERANCE))
			corners.pop();
		return corners.some(corner => corner.distanceTo(start) > TOLERANCE) ? corners : [start, soon];
	}

	/** Leaves out the points that lie on a straight line between others. */
	static simplified(points)
	{
		const first = points[0], last = points[points.length - 1];
		const offsets = points.map(point => PathvizPath.distanceToSegment(point, first, last));
		const farthest = Math.max(...offsets), corner = offsets.indexOf(farthest);
		if (farthest <= PathvizPath.TOLERANCE)
			return points.length > 1 ? [first, last] : points;
		return [...PathvizPath.simplified(points.slice(0, corner + 1)), ...PathvizPath.simplified(points.slice(corner)).slice(1)];
	}

	static isBetween(point, start, end, tolerance)
	{
		return PathvizPath.distanceToSegment(point, start, end) <= tolerance;
	}

	static distanceToSegment(point, start, end)
	{
		const dx = end.x - start.x, dy = end.y - start.y, x = point.x - start.x, y = point.y - start.y;
		const share = Math.max(0, Math.min(1, (x * dx + y * dy) / (dx * dx + dy * dy) || 0));
		return Math.sqrt(Math.square(x - share * dx) + Math.square(y - share * dy));
	}
}

PathvizPath.TOLERANCE = 0.05; // metres
PathvizPath.SHORTEST_TIME = 1 / 128; // seconds, in which a unit covers about the tolerance
PathvizPath.LOOK_AHEAD = [0.2, 0.6]; // the second is for a unit that turns on the spot first
PathvizPath.TIMES = [0, 1, 4, 16, 64, 256]; // much longer would overflow the engine's fixed-point numbers

Engine.RegisterGlobal("PathvizPath", PathvizPath);
