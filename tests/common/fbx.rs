//! Builds FBX 7.4 files, as text or binary.

/// A value of a record.
#[derive(Clone)]
pub enum Field {
    Long(i64),
    Double(f64),
    Text(String),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
}
use Field::*;

#[derive(Clone)]
pub struct Record(pub &'static str, pub Vec<Field>, pub Vec<Record>);

pub fn leaf(name: &'static str, field: Field) -> Record {
    Record(name, vec![field], Vec::new())
}

pub fn properties(all: &[(&str, &[f64])]) -> Record {
    let property = |(name, values): &(&str, &[f64])| {
        let words = [name, "", "", "A"].map(|word| Text(word.to_owned()));
        let values = values
            .iter()
            .map(|value| if value.fract() == 0.0 { Long(*value as i64) } else { Double(*value) });
        Record("P", words.into_iter().chain(values).collect(), Vec::new())
    };
    Record("Properties70", Vec::new(), all.iter().map(property).collect())
}

/// A scene in metres, with y up.
#[derive(Clone, Default)]
pub struct Fbx {
    objects: Vec<Record>,
    connections: Vec<Record>,
    /// The program that saved it.
    pub application: &'static str,
}

impl Fbx {
    /// Adds an object, and gives its number. The root's is 0.
    pub fn add(&mut self, class: &'static str, kind: &str, children: Vec<Record>) -> i64 {
        let number = self.objects.len() as i64 + 100;
        let fields = vec![Long(number), Text(format!("{class}::n{number}")), Text(kind.to_owned())];
        self.objects.push(Record(class, fields, children));
        number
    }

    /// Connects `child` to `parent`, or to that `property` of it.
    pub fn connect(&mut self, child: i64, parent: i64, property: Option<&str>) -> i64 {
        let kind = Text(if property.is_some() { "OP" } else { "OO" }.to_owned());
        let fields = [kind, Long(child), Long(parent)]
            .into_iter()
            .chain(property.map(|name| Text(name.to_owned())));
        self.connections.push(Record("C", fields.collect(), Vec::new()));
        child
    }

    pub fn node(&mut self, parent: i64, all: &[(&str, &[f64])]) -> i64 {
        let node = self.add("Model", "Null", vec![properties(all)]);
        self.connect(node, parent, None)
    }

    /// Gives `node` a mesh of polygons that have `sides` corners each.
    pub fn mesh(
        &mut self,
        node: i64,
        points: &[[f32; 3]],
        corners: &[u32],
        sides: usize,
        mut more: Vec<Record>,
    ) -> i64 {
        // The last corner of each polygon is stored inverted.
        let stored = |(nth, corner): (usize, &u32)| {
            if nth % sides == sides - 1 { !*corner as i32 } else { *corner as i32 }
        };
        more.push(leaf(
            "Vertices",
            Doubles(points.as_flattened().iter().map(|x| f64::from(*x)).collect()),
        ));
        more.push(leaf(
            "PolygonVertexIndex",
            Ints(corners.iter().enumerate().map(stored).collect()),
        ));
        let mesh = self.add("Geometry", "Mesh", more);
        self.connect(mesh, node, None)
    }

    fn records(&self) -> [Record; 4] {
        let axes: [(&str, &[f64]); 7] = [
            ("UpAxis", &[1.0]),
            ("UpAxisSign", &[1.0]),
            ("FrontAxis", &[2.0]),
            ("FrontAxisSign", &[1.0]),
            ("CoordAxis", &[0.0]),
            ("CoordAxisSign", &[1.0]),
            ("UnitScaleFactor", &[100.0]),
        ];
        let saved_by = ["LastSaved|ApplicationName", "KString", "", "", self.application];
        let saved_by = Record("P", saved_by.map(|word| Text(word.into())).into(), Vec::new());
        let info = vec![Record("Properties70", Vec::new(), vec![saved_by])];
        let header = vec![leaf("FBXVersion", Long(7400)), Record("SceneInfo", Vec::new(), info)];
        [
            Record("FBXHeaderExtension", Vec::new(), header),
            Record("GlobalSettings", Vec::new(), vec![properties(&axes)]),
            Record("Objects", Vec::new(), self.objects.clone()),
            Record("Connections", Vec::new(), self.connections.clone()),
        ]
    }

    pub fn text(&self) -> String {
        "; FBX 7.4.0 project file\n".to_owned()
            + &self.records().map(|record| record.text()).concat()
    }

    pub fn binary(&self) -> Vec<u8> {
        let mut file = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400u32.to_le_bytes()].concat();
        self.records().iter().for_each(|record| record.append(&mut file));
        file.extend([0; 13]);
        file
    }
}

impl Record {
    fn text(&self) -> String {
        fn array(all: &[impl ToString]) -> String {
            format!(
                "*{} {{\na: {}\n}}",
                all.len(),
                all.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
            )
        }
        let field = |field: &Field| match field {
            Long(number) => number.to_string(),
            Double(number) => number.to_string(),
            Text(text) => format!("\"{text}\""),
            Ints(all) => array(all),
            Longs(all) => array(all),
            Floats(all) => array(all),
            Doubles(all) => array(all),
        };
        let children: String = self.2.iter().map(Self::text).collect();
        let children = if children.is_empty() { children } else { format!(" {{\n{children}}}") };
        format!(
            "{}: {}{children}\n",
            self.0,
            self.1.iter().map(field).collect::<Vec<_>>().join(", ")
        )
    }

    fn append(&self, file: &mut Vec<u8>) {
        fn array<T: bytemuck::Pod>(code: u8, all: &[T]) -> Vec<u8> {
            let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytemuck::cast_slice(all), 1);
            [
                &[code],
                bytemuck::cast_slice(&[all.len() as u32, 1, packed.len() as u32]),
                &packed[..],
            ]
            .concat()
        }
        let field = |field: &Field| match field {
            Long(number) => [&b"L"[..], &number.to_le_bytes()].concat(),
            Double(number) => [&b"D"[..], &number.to_le_bytes()].concat(),
            Text(text) => {
                let text = text
                    .split_once("::")
                    .map_or(text.clone(), |(class, name)| format!("{name}\0\x01{class}"));
                [b"S", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat()
            }
            Ints(all) => array(b'i', all),
            Longs(all) => array(b'l', all),
            Floats(all) => array(b'f', all),
            Doubles(all) => array(b'd', all),
        };
        let (start, fields) = (file.len(), self.1.iter().flat_map(field).collect::<Vec<u8>>());
        file.extend_from_slice(bytemuck::cast_slice(&[
            0,
            self.1.len() as u32,
            fields.len() as u32,
        ]));
        file.extend([&[self.0.len() as u8], self.0.as_bytes(), &fields].concat());
        self.2.iter().for_each(|child| child.append(file));
        file.extend(if self.2.is_empty() { &[][..] } else { &[0; 13] });
        let end = file.len() as u32;
        file[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
}
