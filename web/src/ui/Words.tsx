import { wordsOrNames } from "../files/handles";

/** Text as it was written, in its own direction. */
export const Words = ({ text }: { text: string }) => (
  <p class="words" dir="auto">
    {wordsOrNames(text)}
  </p>
);
