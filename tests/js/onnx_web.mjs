// Runs FOLDER/bot.onnx in onnxruntime-web on the raw inputs beside it, and saves the probabilities.
import { readFileSync, writeFileSync } from "node:fs";
import { env, InferenceSession, Tensor } from "onnxruntime-web";

const [folder, count] = [process.argv[2], Number(process.argv[3])];
const BATCH = 250;

env.wasm.numThreads = 1;
const session = await InferenceSession.create(readFileSync(`${folder}/bot.onnx`));
const inputs = session.inputMetadata.map(({ name, shape }) => {
  const data = new Int32Array(new Uint8Array(readFileSync(`${folder}/${name}`)).buffer);
  return { name, shape: shape.slice(1), data, width: data.length / count };
});
const results = [];
for (let first = 0; first < count; first += BATCH) {
  const last = Math.min(first + BATCH, count);
  const feeds = inputs.map(({ name, shape, data, width }) => [
    name,
    new Tensor("int32", data.slice(first * width, last * width), [last - first, ...shape]),
  ]);
  const { probabilities } = await session.run(Object.fromEntries(feeds));
  results.push(new Uint8Array(probabilities.data.slice().buffer));
}
writeFileSync(`${folder}/probabilities`, Buffer.concat(results));
