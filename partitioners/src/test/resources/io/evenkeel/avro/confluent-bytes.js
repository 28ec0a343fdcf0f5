// Has Confluent's own client write the frames in confluent-bytes.tsv. To make that file again:
//
//   npm install --prefix /tmp/confluent --ignore-scripts @confluentinc/schemaregistry@1.10.1
//   NODE_PATH=/tmp/confluent/node_modules node confluent-bytes.js > confluent-bytes.tsv
const avsc = require('avsc');
const confluent = require('@confluentinc/schemaregistry');

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
const order = record('OrderKey', { tenant: 'string', order: 'long' });
const everything = record('Everything', {
  flag: 'boolean',
  small: 'int',
  ratio: 'float',
  exact: 'double',
  raw: 'bytes',
  absent: ['null', 'string'],
  present: ['null', 'string'],
  colour: { type: 'enum', name: 'Colour', symbols: ['RED', 'GREEN'] },
  pair: { type: 'fixed', name: 'Pair', size: 2 },
  list: { type: 'array', items: 'long' },
  map: { type: 'map', values: 'int' },
  day: { type: 'int', logicalType: 'date' },
  at: { type: 'long', logicalType: 'timestamp-millis' },
});

const cases = [
  { schema: order, value: { tenant: 'acme', order: 42 } },
  { schema: order, value: { tenant: '', order: -9007199254740 } },
  { schema: order, value: { tenant: 'acme', order: 42 }, header: true },
  { schema: 'string', value: 'acme' },
  { schema: 'string', value: 'é\u0000€😀' },
  { schema: 'bytes', value: Buffer.from([1, 2, 255]) },
  { schema: 'boolean', value: true },
  { schema: 'int', value: -2147483648 },
  { schema: 'long', value: 1704067200000 },
  { schema: 'float', value: 1.5 },
  { schema: 'double', value: -0.1 },
  {
    schema: everything,
    value: {
      flag: true, small: -1, ratio: 0.25, exact: 1e300, raw: Buffer.from([0, 200]),
      absent: null, present: 'here', colour: 'GREEN', pair: Buffer.from([4, 210]),
      list: [1, -2, 300], map: { a: 1 }, day: 19723, at: 1704067200000,
    },
  },
  {
    schema: record('LineKey', { order: 'OrderKey', line: 'int' }),
    reference: order,
    value: { order: { tenant: 'acme', order: 42 }, line: 3 },
  },
];

async function main() {
  console.log('# Made by confluent-bytes.js: schema, referenced schema, value, id header, key bytes');
  const client = confluent.SchemaRegistryClient.newClient({ baseURLs: ['mock://'] });
  for (const [index, { schema, reference, value, header }] of cases.entries()) {
    const info = { schemaType: 'AVRO', schema: JSON.stringify(schema) };
    const registry = {};
    if (reference) {
      await client.register('referenced', { schemaType: 'AVRO', schema: JSON.stringify(reference) });
      info.references = [{ name: reference.name, subject: 'referenced', version: 1 }];
      avsc.Type.forSchema(reference, { registry });
    }
    await client.register(`t${index}-key`, info);
    const serializer = new confluent.AvroSerializer(client, confluent.SerdeType.KEY, {
      useLatestVersion: true,
      schemaIdSerializer: header ? confluent.HeaderSchemaIdSerializer : undefined,
    });
    const headers = {};
    const bytes = await serializer.serialize(`t${index}`, value, headers);
    console.log([
      info.schema,
      JSON.stringify(reference),
      avsc.Type.forSchema(schema, { registry }).toString(value),
      headers.__key_schema_id?.toString('hex'),
      bytes.toString('hex'),
    ].join('\t'));
  }
}

main();
