//! The cuts between chunks, which only a tiny chunk size can reach.

use super::*;

/// Everything that a caller can see of the outcome.
fn outcome(bytes: &[u8], chunk_size: usize) -> String {
    let options = LoadOptions { parts: true, faces: true, ..LoadOptions::default() };
    match read_in_chunks(&Blob::Memory(bytes.to_vec().into()), &options, chunk_size) {
        Ok(model) => {
            let parts = model.parts.iter().flatten().map(Some).chain([None]);
            let surfaces: Vec<(Vec<_>, _)> = parts
                .map(|part| model.surface_up_to(usize::MAX, part, &[]).unwrap())
                .map(|(vertices, faces)| (vertices.positions().iter().collect(), faces))
                .collect();
            let points: Vec<_> = model.meshes[0].vertices.positions().iter().collect();
            let names: Vec<_> = model.parts.iter().flatten().map(|part| &part.name).collect();
            format!("{surfaces:?} {points:?} {names:?} {:?}", model.warnings)
        }
        Err(error) => format!("{error:#}"),
    }
}

const AWKWARD: &str = "\u{feff}v 1 2 3\n# a path C:\\models\\\nv 4 \\\n 5 \\  \n6 0.5 0.5 0.5\n\n\
    f 1 2 4\no 船 \\\n hull\nvn 0 \\\n 1 0\nv 7,5 8 9 # note\n\tv\t-1 -2 -3\nv nan 0 0\n\
    usemtl odd\\\ng deck\nf -2/1/1 -3//2 \\\n -5\nwhat\nl 1 2";

#[test]
fn statements_straddle_a_cut_at_every_offset() {
    let endings = [
        (
            "",
            "Vec3(4.0, 5.0, 6.0), Vec3(7.5, 8.0, 9.0), Vec3(-1.0, -2.0, -3.0)] [None, Some(\"deck\")]",
        ),
        ("\nf 1 2 5\n", "line 14: x is NaN"),
        ("\nf 1 2 6\n", "line 21: index 6 is out of range"),
        ("\nf 1 2 -6\n", "line 21: a negative index is out of range"),
        ("\nv 1,500 2 3\n", "line 21: '1,500' has a comma"),
        ("\ncstype taylor\ncurv 0 1 1 2\n", "line 22: free-form curves and surfaces of the type"),
        ("\nv 1 2", "line 21: the vertex has no z"),
    ];
    for (ending, expected) in endings {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!("{AWKWARD}{ending}").replace('\n', line_end);
            let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            let whole = outcome(text.as_bytes(), 4096);
            assert!(whole.contains(expected), "{whole}");
            for chunk_size in 1..=text.len() {
                assert_eq!(outcome(text.as_bytes(), chunk_size), whole, "{chunk_size} bytes");
                assert_eq!(outcome(&utf16, chunk_size), whole, "{chunk_size} bytes of UTF-16");
            }
        }
    }
}
