//! What compounds promise, and what a level designer expects of them.

use std::f32::consts::PI;

use bsphere::glam::{Quat, Vec3, vec3};
use bsphere::{Compound, FitError, Method, Piece, Positions, Surface};
use fastrand::Rng;

use crate::exact_arithmetic::unheld;
use crate::meshes::{block, cuboid, lathe, patch, random, round, soup, torus};

fn table() -> Vec<Vec3> {
    let leg = |x: f32, z: f32| block([x, 0.0, z], [x + 0.1, 0.95, z + 0.1]);
    let top = block([0.0, 0.9, 0.0], [2.0, 1.0, 1.2]);
    [top, leg(0.1, 0.1), leg(1.8, 0.1), leg(0.1, 1.0), leg(1.8, 1.0)].concat()
}

/// A wall of 5 by 3 squares, without those that are `gone`.
fn sheet(gone: &[(u8, u8)]) -> Vec<Vec3> {
    let squares = (0..5).flat_map(|x| (0..3).map(move |y| (x, y))).filter(|it| !gone.contains(it));
    squares
        .flat_map(|(x, y)| patch(1, move |u, v| vec3(f32::from(x) + u, f32::from(y) + v, 0.0)))
        .collect()
}

fn holds(pieces: &[Piece], point: Vec3) -> bool {
    unheld(&Surface::new([point][..].into(), &[]).unwrap(), pieces).is_none()
}

fn names(compound: &Compound) -> Vec<&str> {
    compound.pieces.iter().map(Piece::name).collect()
}

fn soups() -> Vec<(&'static str, Surface)> {
    let mut rng = Rng::with_seed(3);
    let tangle: Vec<Vec3> = (0..36).map(|_| random(&mut rng)).collect();
    let turn = Quat::from_scaled_axis(vec3(0.4, 0.9, 0.2));
    let moved = |scale: f32, shift: f32| {
        soup(&table().iter().map(|it| turn * it * scale + shift).collect::<Vec<_>>())
    };
    vec![
        ("tangle", soup(&tangle)),
        ("cloud", Surface::new(tangle[..].into(), &[]).unwrap()),
        ("table", soup(&table())),
        ("turned", moved(1.0, 0.0)),
        ("far", moved(1.0, 2e4)),
        ("tiny", moved(1e-20, 0.0)),
        ("huge", moved(1e20, 0.0)),
        ("sheet", soup(&sheet(&[(1, 1), (3, 0)]))),
        ("cup", soup(&lathe(8, &[(0.0, 0.0), (0.4, 0.0), (0.5, 1.0)]))),
        ("triangle", soup(&[Vec3::X, Vec3::Y, Vec3::Z])),
        ("lines", soup(&[Vec3::X, Vec3::Y, Vec3::Y, Vec3::Z, -Vec3::Z, Vec3::ZERO])),
        ("point", soup(&[Vec3::ONE; 3])),
    ]
}

#[test]
fn pieces_hold_every_face_in_exact_arithmetic() {
    for (name, surface) in soups() {
        for most in [1, 3, 7] {
            let Compound { pieces, .. } = Compound::fit(&surface, most).unwrap();
            assert!((1..=most).contains(&pieces.len()), "{name}");
            assert_eq!(unheld(&surface, &pieces), None, "{name} in {most}");
            for piece in pieces {
                match piece {
                    Piece::Hull(hull) => assert!(hull.points.len() <= 32, "{name}"),
                    Piece::Box(solid) => assert!(solid.size.min_element() > 0.0, "{name}"),
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn pieces_hold_the_inside_of_a_closed_model() {
    let mut rng = Rng::with_seed(4);
    for round in 0..6 {
        // Blocks that run through each other, and triangles within them.
        let (mut faces, mut within) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            let (half, shift) = (random(&mut rng).abs() * 0.7 + 0.2, random(&mut rng) * 0.5);
            let turn = Quat::from_scaled_axis(random(&mut rng) * (round % 2) as f32);
            faces.extend(cuboid(half).iter().map(|corner| turn * corner + shift));
            within.extend((0..12).map(|_| turn * (random(&mut rng) * half * 0.999) + shift));
        }
        let compound = Compound::fit(&soup(&faces), 12).unwrap();
        assert!(compound.pieces.len() >= 3);
        assert_eq!(unheld(&soup(&within), &compound.pieces), None, "round {round}");
    }
}

#[test]
fn a_dense_mesh_is_held_though_a_reduced_copy_is_searched() {
    let tube = |radius: f32, cells| {
        patch(cells, move |u, v| {
            round(u, 0.5) * (2.0 + radius * (v * 2.0 * PI).cos())
                + Vec3::Y * radius * (v * 2.0 * PI).sin()
        })
    };
    // One far speck, which the reduced copy could lose.
    let speck = cuboid(Vec3::splat(1e-3)).into_iter().map(|corner| corner + vec3(2.0, 0.9, 0.0));
    let surface = soup(&tube(0.5, 36).into_iter().chain(speck).collect::<Vec<_>>());
    let compound = Compound::fit(&surface, 6).unwrap();
    assert_eq!(unheld(&surface, &compound.pieces), None);
    assert!(tube(0.2, 3).iter().step_by(9).all(|inside| holds(&compound.pieces, *inside)));
    assert!(!holds(&compound.pieces, Vec3::ZERO));
}

#[test]
fn more_pieces_never_fit_worse() {
    let barrel =
        lathe(12, &[(0.0, 0.1), (0.6, 0.1), (0.7, 0.0), (1.0, 1.0), (0.7, 2.0), (0.0, 1.8)]);
    for surface in [torus(), soup(&barrel), soups().swap_remove(0).1] {
        let radius = Method::Exact.fit(Positions::from_slice(surface.vertices())).unwrap().radius;
        let overshoots =
            [1, 2, 3, 4, 5, 6, 9].map(|most| Compound::fit(&surface, most).unwrap().overshoot);
        for [fewer, more] in overshoots.array_windows() {
            assert!(*more <= fewer * 1.005 + 1e-4 * radius, "{overshoots:?}");
        }
        assert!(overshoots[6] < 0.9 * overshoots[0], "{overshoots:?}");
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let fit = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Compound::fit(&torus(), 6).unwrap())
    };
    assert_eq!(fit(1), fit(3));
}

#[test]
fn a_table_is_five_boxes_and_keeps_its_top_and_its_feet() {
    let dice = |corners: &[Vec3]| {
        let [a, b, c] = [corners[0], corners[1], corners[2]];
        patch(8, |u, v| a + (b - a) * u + (c - b) * u * v)
    };
    let dense: Vec<Vec3> = table().chunks(3).flat_map(dice).collect();
    assert!(Compound::fit(&soup(&dense), 8).unwrap().overshoot < 1e-3);

    let compound = Compound::fit(&soup(&table()), 16).unwrap();
    assert_eq!(names(&compound), ["box"; 5]);
    assert!(compound.overshoot < 1e-4);
    let Piece::Box(top) = compound.pieces[0] else { panic!() };
    assert_eq!(top.rotation, Quat::IDENTITY);
    assert!(
        top.size.abs_diff_eq(vec3(2.0, 0.1, 1.2), 1e-4)
            && (top.center.y + top.size.y / 2.0 - 1.0).abs() < 1e-6
    );
}

#[test]
fn the_overshoot_is_that_of_the_union() {
    // The middle of the hull's slope is 1 from both arms.
    let bracket = [block([0.0; 3], [3.0, 1.0, 1.0]), block([0.0; 3], [1.0, 3.0, 1.0])].concat();
    let overshoot = |most| Compound::fit(&soup(&bracket), most).unwrap().overshoot;
    assert!((overshoot(1) - 1.0).abs() < 0.01, "{}", overshoot(1));
    assert!(overshoot(2) < 1e-4, "{}", overshoot(2));
}

#[test]
fn primitives_stand_in_where_they_are_as_tight() {
    let turn = Quat::from_scaled_axis(vec3(0.4, 0.9, 0.2));
    let pill = |at: Vec3| turn * (at + Vec3::Y * 1.5 * at.y.signum());
    let shapes = [
        ("box", cuboid(vec3(1.0, 2.0, 3.0)).iter().map(|corner| turn * corner).collect()),
        ("sphere", patch(24, round)),
        ("capsule", patch(23, round).into_iter().map(pill).collect()),
        ("hull", lathe(12, &[(0.0, 0.0), (1.0, 0.0), (1.0, 6.0), (0.0, 6.0)])),
    ];
    for (name, corners) in shapes {
        let compound = Compound::fit(&soup(&corners), 1).unwrap();
        assert_eq!(names(&compound), [name]);
        assert_eq!(unheld(&soup(&corners), &compound.pieces), None, "{name}");
    }
}

#[test]
fn doors_windows_arches_and_cups_stay_open() {
    let around = |wall: Vec<Vec3>, quarter: f32| {
        let turn = Quat::from_rotation_y(quarter * PI / 2.0);
        wall.into_iter().map(move |it| (turn * (it + vec3(-2.5, 0.0, 2.5)) * 2.0).round() / 2.0)
    };
    let walls = (1..4).flat_map(|quarter| around(sheet(&[]), quarter as f32));
    let roof = patch(5, |u, v| vec3((u * 5.0).round() - 2.5, 3.0, (v * 5.0).round() - 2.5));
    let hut: Vec<Vec3> = walls.chain(around(sheet(&[(2, 0), (2, 1)]), 0.0)).chain(roof).collect();
    let tunnel = patch(8, |u, v| vec3((u * PI).cos(), (u * PI).sin(), 2.0 * v));
    let thick = [(0.0, 0.0), (0.4, 0.0), (0.5, 1.0), (0.46, 1.0), (0.37, 0.05), (0.0, 0.05)];
    let open = [
        ("door", sheet(&[(2, 0), (2, 1)]), vec![vec3(2.05, 0.1, 0.0), vec3(2.95, 1.9, 0.0)]),
        ("window", sheet(&[(2, 1)]), vec![vec3(2.05, 1.05, 0.0), vec3(2.95, 1.95, 0.0)]),
        ("hut", hut, vec![vec3(0.0, 1.0, 2.5), vec3(0.0, 0.2, 1.0), vec3(0.0, 2.0, 0.0)]),
        ("tunnel", tunnel, vec![vec3(0.0, 0.7, 0.1), vec3(0.0, 0.1, 1.0), vec3(0.0, 0.7, 1.0)]),
        ("cup", lathe(16, &thick[..3]), vec![vec3(0.0, 0.15, 0.0), vec3(0.2, 0.9, 0.0)]),
        ("thick cup", lathe(16, &thick), vec![vec3(0.0, 0.2, 0.0), vec3(0.2, 0.9, 0.0)]),
    ];
    for (name, corners, clear) in open {
        let Compound { pieces, .. } = Compound::fit(&soup(&corners), 10).unwrap();
        for point in clear {
            assert!(!holds(&pieces, point), "the {name} is shut at {point}");
        }
    }
}

#[test]
fn a_prop_without_a_base_is_still_solid() {
    let tower = lathe(8, &[(1.0, 0.0), (1.0, 1.0), (0.4, 1.0), (0.4, 3.0), (0.0, 3.0)]);
    let compound = Compound::fit(&soup(&tower), 16).unwrap();
    assert_eq!((compound.pieces.len(), compound.overshoot < 1e-3), (2, true));
    assert!(holds(&compound.pieces, vec3(0.0, 0.1, 0.0)));
}

#[test]
fn a_length_takes_the_fewest_pieces_that_meet_it() {
    let compound = Compound::fit_within(&torus(), 16, 0.3).unwrap();
    assert!(compound.overshoot <= 0.3);
    assert!(Compound::fit(&torus(), compound.pieces.len() - 1).unwrap().overshoot > 0.3);
    let missed = Compound::fit_within(&torus(), 3, 0.0).unwrap();
    assert!(missed.pieces.len() <= 3 && missed.overshoot > 0.3);
}

#[test]
fn bad_requests_are_errors() {
    for most in [0, 257] {
        assert_eq!(Compound::fit(&torus(), most), Err(FitError::PieceCount));
    }
    assert_eq!(Compound::fit(&soup(&[]), 4), Err(FitError::Empty));
    assert_eq!(
        Compound::fit(&soup(&[Vec3::X, Vec3::Y, Vec3::NAN]), 4),
        Err(FitError::NotFinite { index: 2 })
    );
}
