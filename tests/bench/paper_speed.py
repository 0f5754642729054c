"""The shapovalov preset on the street cloud, from file to file, beside CGAL."""

import frame

TIMES_CGAL = 5

if __name__ == "__main__":
    frame.start()
    street = frame.cloud("street")
    ours = frame.time_label(frame.model("oakland", "shapovalov"), street).seconds
    theirs = frame.cgal_label("oakland", street)
    print(f"shapovalov on the street cloud: {ours:.3f} s, CGAL {theirs:.2f} s: "
          f"{theirs / ours:.1f} times as fast {frame.at_least(theirs / ours, TIMES_CGAL)}")
